# Safe navigation skips arguments and assignments on nil only.
n = nil
p n&.foo(p(1)), (n&.v = p(2)), (n&.v += p(3)), (n&.v ||= p(4)), false&.to_s, n&.a.to_a
s = Struct.new(:v).new(1)
s&.v += 1
p s&.v
