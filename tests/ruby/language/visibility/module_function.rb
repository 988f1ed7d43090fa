# Module functions are public copies of private methods.
require_relative "../lib/attempt"

module M; module_function; def a = 1; end
module N; def b = 2; module_function :b; def b = 3; end
class C; include M, N; def go = [a, b]; end
p M.a, N.b, C.new.go
attempt { C.new.a }
