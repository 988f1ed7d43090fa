# The implicit parameter nests, and gives way to a local of that name.
[[1, 2]].each { p it; it.each { p it } }
p proc { it }.call(1, 2), proc { it }.arity, lambda { it }.arity
it = 5
[1].each { p it }
