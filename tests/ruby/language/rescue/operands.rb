# Rescue keeps the operands around it.
p [1, (begin; [2, 3, raise("x")]; rescue; 4; end), 5]
p 1 + (Integer("x") rescue 2), "a#{raise "x" rescue "b"}c"
