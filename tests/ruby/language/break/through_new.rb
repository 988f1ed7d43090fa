# Break from a block given to new abandons the object.
class C; def initialize = (yield; p :no); end
p C.new { break 1 }, C.send(:new) { break 2 }, Class.new { break 3 }
