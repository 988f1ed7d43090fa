# Defined methods are strict about arguments.
require_relative "../lib/attempt"

class C
  define_method(:a) { |x, y| [x, y] }
  define_method(:b, proc { |x = 1, k: 2, &b| [x, k, b&.call] })
end
attempt { C.new.a([1, 2]) }
p C.new.b, C.new.b(3, k: 4) { 5 }
attempt { C.define_method(:c) }
