# Allocate skips initialize, and new ignores its result.
class C; attr_reader :v; def initialize = (@v = 1; return 5); end
p C.allocate.v, C.new.v, C.superclass, BasicObject.superclass, C.class, Class.class, Class.superclass
