# A lambda passed as a block stays strict.
require_relative "../lib/attempt"

def one = yield([1, 2])
def two = yield(1, 2)
attempt { one(&->(a, b) { a }) }
attempt { two(&->(a) { a }) }
p two(&->(a, b) { return a + b })
