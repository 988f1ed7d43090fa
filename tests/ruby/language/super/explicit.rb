# Super with parentheses passes only what it lists.
class A; def go(*a) = a; end
class B < A; def go(a) = [super(), super(a, 2), super(*[3, 4]), super(k: 1)]; end
p B.new.go(1)
