# Yield does not go through a proc's call method.
f = proc { :body }
def f.call = :overridden
def both(&b) = [yield, b.call]
p both(&f)
