# A method made from a block needs explicit arguments for super.
require_relative "../lib/attempt"

class A; def a(x) = x; def b = 0; end
class B < A
  define_method(:a) { |x| super(x + 1) }
  define_method(:b) { super }
end
p B.new.a(1)
attempt { B.new.b }
