# Comparing, hashing and copying.
S = Struct.new(:a, :b)
p S.new(1, "x") == S.new(1.0, "x"), S.new(1).eql?(S.new(1.0)), S.new(1) == Struct.new(:a, :b).new(1)
p({ S.new(1, [2]) => :found }[S.new(1, [2])])
s = S.new(1, 2)
copy = s.dup
copy.a = 3
p s, copy
s.a = s
copy.a = copy
p s, s == copy, s.hash.class
