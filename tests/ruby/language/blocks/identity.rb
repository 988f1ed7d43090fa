# A block becomes one proc however often it is passed on.
def take(&b) = b
def relay(&b) = [b, take(&b), b]
a, b, c = relay {}
p a.equal?(b), a.equal?(c), take(&a).equal?(a), take
