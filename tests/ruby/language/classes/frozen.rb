# A frozen object refuses writes, even from a warm site.
require_relative "../lib/attempt"

class C; attr_writer :v; def set = @v = 1; def inspect = "c"; end
c = C.new
c.set
c.freeze
attempt { c.set }
attempt { c.v = 2 }
p c.dup.set
