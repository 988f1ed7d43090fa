# Return, next and break leave a method made from a block.
class C
  define_method(:a) { [1].each { return 1 }; :no }
  define_method(:b) { next 2 }
  define_method(:c) { break 3 }
end
p C.new.a, C.new.b, C.new.c
