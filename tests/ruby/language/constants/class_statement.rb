# A class statement inside a module does not reopen an outer class.
class C; def a = 1; end
module M; class C; end; class ::C; def b = 2; end; end
p M::C == C, M::C.new.respond_to?(:a), C.new.b
