# A double splat converts with to_hash, and later keys win.
require_relative "../lib/attempt"

def go(**k) = k
class Options; def to_hash = { a: 1 }; end
p go(**Options.new), go(a: 0, b: 2, **Options.new), go(**Options.new, a: 3)
attempt { go(**1) }
