# The receiver is evaluated once, and the setter runs only if needed.
class C; def v = (p :get; @v); def v=(x); p :set; @v = x; end; end
c = C.new
get = -> { p :receiver; c }
p (get.().v &&= 0), (get.().v ||= 1), (get.().v ||= 2), (get.().v += p(3))
