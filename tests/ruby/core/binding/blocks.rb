# Bindings made inside blocks share the frames around them.
def run(if: 1)
  outer = 1
  scopes = [1, 2].map { |inner| binding }
  scopes[0].local_variable_set(:outer, 5)
  p outer, scopes.map { _1.local_variable_get(:inner) }, scopes[1].local_variables, local_variables
  p binding.local_variable_get(:if)
end
run
p 7.instance_eval { binding }.receiver, Kernel.binding.receiver
