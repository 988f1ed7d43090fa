# Assigning to the block parameter leaves yield alone.
def go(&b)
  b = proc { :new }
  [yield, b.call]
end
def inside(&b) = ([1].each { b = 5 }; b)
p go { :old }, inside {}
