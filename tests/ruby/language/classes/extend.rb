# Extend adds a module to one object.
module M; def v = :m; extend self; end
class C; extend M; def v = :c; end
p M.v, C.v, [C.new, C.new.extend(M), C.new].map(&:v)
