# A binding reads and writes its frame's variables.
def go(a)
  b = binding
  b.local_variable_set(:a, 2)
  later = a + 1
  b
end
b = go(1)
p b.local_variable_get(:later), b.local_variables, b.receiver
