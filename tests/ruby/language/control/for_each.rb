# For calls each on any object.
class C; def each = (yield 1, 2; yield [3, 4]; yield; :done); end
for a in C.new do p a end
for a, b in C.new do p [a, b] end
def go = (for a in C.new do return a end)
p go
