# An empty double splat passes nothing.
require_relative "../lib/attempt"

def any(*a) = a
def one(a) = a
e = {}
p any(**e), any(1, **e), any(e, **e), any(**nil)
attempt { one(**e) }
