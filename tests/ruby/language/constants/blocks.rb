# Blocks keep their lexical scope under class_eval.
X = :top
class C; X = :c; end
p C.class_eval { X }, C.new.instance_eval { X }
Class.new { Y = 1 }
p Y
