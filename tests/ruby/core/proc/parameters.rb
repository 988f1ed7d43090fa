# arity and parameters.
[
  proc {}, proc { || }, proc { |a| }, proc { |a,| }, proc { |a, b| }, proc { |*a| }, proc { |a = 1| }, proc { |a, b = 1| },
  proc { |a, *, b| }, proc { |k: 1| }, proc { |k:| }, proc { |(a, b), c| }, proc { _1 + _2 }, proc { |a, **k, &b| },
  -> {}, ->(a) {}, ->(a = 1) {}, ->(a, *b) {}, ->(k: 1) {}, ->(a, j: 1, k:) {}, ->(a = 1, k:) {}, ->(**) {},
  ->(**nil) {}, ->(&b) {}, ->(a, (b, c)) {},
].each { |callable| p [callable.arity, callable.parameters] }
p proc { |a| }.parameters(lambda: true), proc { it }.arity, :a.to_proc.arity
