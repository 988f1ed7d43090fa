# A proc takes a block of its own, apart from its method's.
def make = proc { |&b| [yield, b&.call] }
f = make { :method }
p f.call { :own }, f.call, ->(&b) { b.call(1) }.call { |x| x + 1 }
