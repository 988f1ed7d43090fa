# A method can refuse keywords.
require_relative "../lib/attempt"

def go(a, **nil) = a
p go({ k: 1 })
attempt { go(1, k: 1) }
