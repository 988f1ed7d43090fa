# Super walks modules in ancestor order.
module M; def go = [:m] + super; end
module N; def go = [:n] + super; end
class A; def go = [:a]; end
class B < A; include M; include N; def go = [:b] + super; end
class C < A; include N; end
p B.new.go, C.new.go, A.new.extend(M).go
