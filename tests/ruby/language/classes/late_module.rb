# Methods and modules added to an included module show through.
module M; end
module N; def b = 2; end
class C; include M; end
c = C.new
module M; def a = 1; include N; end
p c.a, c.b, C.ancestors.first(3)
