# A call site notices a change of visibility.
require_relative "../lib/attempt"

class C; def v = 1; end
def read(o) = o.v
p read(C.new)
class C; private :v; end
attempt { read(C.new) }
