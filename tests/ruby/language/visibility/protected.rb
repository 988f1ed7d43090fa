# Protected methods need a caller of the owner's kind.
require_relative "../lib/attempt"

class A; def peek(o) = o.v; protected def v = 1; end
class B < A; end
class C < A; protected def v = 2; end
p B.new.peek(A.new), A.new.peek(B.new), A.new.respond_to?(:v)
attempt { A.new.v }
attempt { A.new.peek(C.new) }
