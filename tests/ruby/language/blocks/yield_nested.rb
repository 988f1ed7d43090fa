# Yield inside a block goes to the method's block.
def inner = yield(1)
def outer = inner { |a| inner { |b| yield a + b } }
p outer { |x| outer { |y| x * y } }
