# For shares the surrounding scope and returns its collection.
p(for a, (b, *c) in [[1, [2, 3]]] do inner = a end, a, b, c, inner)
for @i in 1..2 do end
for z in [] do end
p @i, z, (for x in 1.. do break x if x > 2 end)
