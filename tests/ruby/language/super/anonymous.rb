# Bare super passes anonymous and destructured parameters whole.
class A; def a(*x, **k) = [x, k]; def b(*x) = x; end
class B < A; def a(*, **) = super; def b((x, y), _, _) = (x = 0; super); end
p B.new.a(1, k: 2), B.new.a, B.new.b([1, 2], 3, 4)
