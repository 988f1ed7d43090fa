# A proc yields after its method has returned.
def wrap = proc { |x| yield x + 1 }
def make(n) = wrap { |x| n += x }
f = make(10)
GC.start
p f.call(1), f.call(2)
