# Super notices later definitions and includes.
class A; def go = 1; end
class B < A; end
class C < B; def go = super; end
module M; def go = 3; end
p C.new.go
class A; def go = 2; end
p C.new.go
B.include M
p C.new.go
