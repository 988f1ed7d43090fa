# Receivers are evaluated first, then values, then the stores.
class C; def v=(x); p [:v, x]; end; def []=(i, x); p [i, x]; end; end
def at(n) = (p n; C.new)
at(1).v, (at(2)[p(3)], *at(4).v) = p(5), p([6, 7])
