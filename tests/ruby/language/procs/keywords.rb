# Procs are strict about keywords.
require_relative "../lib/attempt"

f = proc { |a, k:| [a, k] }
p f.call(k: 1), f.call(1, 2, k: 3)
attempt { f.call(1) }
attempt { f.call(k: 1, z: 2) }
