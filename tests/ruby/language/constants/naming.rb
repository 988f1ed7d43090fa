# The first constant names an anonymous class.
c = Class.new
p c.name
module M; end
M::First = c
Second = c
p Second.name, M.const_set(:Third, Module.new)
