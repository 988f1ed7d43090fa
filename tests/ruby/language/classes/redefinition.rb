# A call site notices redefinition and removal.
class A; def v = :a; end
class B < A; end
def read(o) = o.v
b = B.new
p read(b)
class B; def v = :b; end
p read(b)
class B; remove_method :v; end
p read(b)
