# Instance_eval defines singleton methods and class_eval instance methods.
require_relative "../lib/attempt"

class C; end
C.instance_eval { def a = 1 }
C.class_eval { def b = 2; [1].each { def c = 3 } }
p C.a, C.new.b, C.new.c, C.new.respond_to?(:a), C.respond_to?(:b)
attempt { 1.instance_eval { def d = 4 } }
