# One call site checks protected access for each caller.
require_relative "../lib/attempt"

class A; protected def v = 1; end
module Peek; def peek(o) = o.v; end
class B < A; include Peek; end
class C; include Peek; end
a = A.new
attempt { B.new.peek(a) }
attempt { C.new.peek(a) }
