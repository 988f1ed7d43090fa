# Bare super passes the parameters' current values.
class A; def go(*a, **k) = [a, k]; end
class B < A
  def go(a, b = 2, *c, d, k: 5, **o) = (a = :changed; c << :more; super)
end
p B.new.go(1, 4), B.new.go(1, 2, 3, 4, k: 0, z: 1)
