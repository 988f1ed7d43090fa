# A proc's binding is the scope around it.
def make(x) = proc { |own| x }
f = make(1)
f.binding.local_variable_set(:x, 7)
p f.call, f.binding.local_variables
[1].each { |inner| p binding.local_variables }
