# Visibility counts.
class C; def go(o) = [defined?(a), defined?(o.a), defined?(o.b)]; private def a = 1; protected def b = 1; end
p C.new.go(C.new), defined?(C.new.a), defined?(C.new.b)
