# The default visibility ends with its class body.
class C; private; def a = 1; def self.s = 1; public; def b = 1; private; class D; def d = 1; end; end
class C; def c = 1; end
p [:a, :b, :c].map { C.new.respond_to?(it) }, C.s, C::D.new.d
