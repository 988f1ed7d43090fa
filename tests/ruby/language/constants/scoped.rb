# A scoped lookup skips Object and needs a module.
require_relative "../lib/attempt"

X = 1
class C; X2 = ::X; end
module M; p X; end
attempt { C::X }
attempt { M::X }
attempt { 1::X }
p Object::X, C::X2
