# A splat converts with to_a.
require_relative "../lib/attempt"

def any(*a) = a
class Two; def to_a = [1, 2]; end
class Bad; def to_a = 1; end
p any(*nil), any(*1), any(*Two.new, 3, *(4..5)), any(*{ a: 1 })
attempt { any(*Bad.new) }
