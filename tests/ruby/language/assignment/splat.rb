# A splat takes what the other targets leave.
[[], [1], [1, 2, 3], [1, 2, 3, 4, 5], nil].each { |v| a, *b, c, d = v; p [a, b, c, d] }
*e = nil
*, f = 1, 2
g = *nil
p e, f, g
