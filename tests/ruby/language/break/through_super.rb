# Break works in a block given to super.
class A; def go = (yield; :a); end
class B < A; def go = [super { break :b }]; end
class C < A; def go = [super]; end
p B.new.go, C.new.go { break :c }
