# A variable added to a binding belongs to that binding alone.
b = binding
b.local_variable_set(:extra, 1)
p b.local_variable_get(:extra), binding.local_variables, b.local_variables.sort
begin; b.local_variable_get(:none); rescue NameError => e; p e.class; end
