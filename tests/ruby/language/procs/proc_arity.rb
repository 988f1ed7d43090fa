# The arity of procs.
p proc {}.arity, proc { || }.arity, proc { |a| }.arity, proc { |a,| }.arity, proc { |*a| }.arity
p proc { |a = 1| }.arity, proc { |a, b = 1| }.arity, proc { |a, *b, c| }.arity, proc { |(a, b)| }.arity
p proc { |k:| }.arity, proc { |k: 1| }.arity, proc { |**k| }.arity, proc { |a, k:| }.arity
