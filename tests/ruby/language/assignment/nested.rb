# Targets nest.
a, (b, (c, *d), e), f = 1, [2, [3, 4, 5]], 6
(g, h), i = 7, 8
p [a, b, c, d, e, f, g, h, i]
