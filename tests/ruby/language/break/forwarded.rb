# Break unwinds every method that forwarded the block.
def c = (yield; p :no)
def b(&k) = (c(&k); p :no)
def a = (b { yield }; p :no)
p a { break :out }
