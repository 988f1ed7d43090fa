# Instance_eval changes self but keeps locals.
class C; def initialize = @v = 1; private def hidden = 2; end
x = 3
p C.new.instance_eval { |o| [@v, hidden, x, o.equal?(self), [0].map { @v }] }, @v
p 5.instance_exec(1, k: 2) { |a, k:| self + a + k }
