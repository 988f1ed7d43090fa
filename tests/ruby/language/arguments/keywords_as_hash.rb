# Keywords become a hash for a method that takes none.
require_relative "../lib/attempt"

def one(a) = a
def any(*a) = a
def both(a, k: 0) = [a, k]
p one(k: 1), any(1, k: 2, 3 => 4), both({ k: 1 })
attempt { both(k: 1) }
