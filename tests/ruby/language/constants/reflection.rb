# Constants can be read and tested by name.
require_relative "../lib/attempt"

class A; X = 1; end
class B < A; end
p B.const_get(:X), B.const_get("String"), B.const_defined?(:X), B.const_defined?(:X, false)
attempt { B.const_get(:Z) }
attempt { B.const_set(:lower, 1) }
