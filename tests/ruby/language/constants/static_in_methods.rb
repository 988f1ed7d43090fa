# Methods look up constants where they were written.
class A; X = :a; def go = [X, self.class::X]; end
class B < A; X = :b; end
p B.new.go, A.new.go
