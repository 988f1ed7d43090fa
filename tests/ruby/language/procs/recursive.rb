# Each activation of a proc has its own locals.
f = proc { |n| mine = n; f.call(n - 1) if n > 0; p mine }
f.call(3)
fix = ->(g) { ->(x) { g.(fix.(g), x) } }
p fix.(->(me, n) { n < 2 ? 1 : n * me.(n - 1) }).(5)
