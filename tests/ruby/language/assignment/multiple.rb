# Values are padded and dropped.
a, b, c = 1, 2
d, e = 1, 2, 3
f, = 4, 5
g, h = 6
i = 7, 8
a, b = b, a
p [a, b, c, d, e, f, g, h, i]
