# Evaluating a proc elsewhere does not change the proc.
f = proc { -> { self } }
a, b = 1.instance_eval(&f), :s.instance_eval(&f)
p a.call, b.call, f.call.call
