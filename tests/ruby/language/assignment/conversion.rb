# Multiple assignment uses to_ary, and a splat uses to_a.
require_relative "../lib/attempt"

class C; def to_ary = [1, 2]; def to_a = [3, 4]; end
class Bad; def to_ary = 1; end
a, b = C.new
c, d = *C.new
e, f = 1..2
p [a, b, c, d, e, f], (a, b = C.new).class
attempt { a, b = Bad.new }
