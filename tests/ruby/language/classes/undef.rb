# Undef hides inherited methods.
require_relative "../lib/attempt"

class A; def a = 1; def b = 2; end
class B < A; undef a, :b; end
attempt { B.new.a }
p A.new.a, B.new.respond_to?(:b)
attempt { class B; undef none; end }
