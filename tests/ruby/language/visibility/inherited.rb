# A subclass changes visibility without touching its parent.
require_relative "../lib/attempt"

class A; def a = 1; private def b = 2; end
class B < A; private :a; public :b; end
p A.new.a, B.new.b
attempt { B.new.a }
class A; def b = 3; end
p B.new.b
