# Yield without a block fails after evaluating its arguments.
require_relative "../lib/attempt"

def go = yield(p(1))
attempt { go }
attempt { go(&nil) }
