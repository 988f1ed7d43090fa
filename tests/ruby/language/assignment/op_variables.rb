# Operator assignment on variables.
a = 7
a += 1; a *= 3; a -= 2; a /= 2; a %= 7; a **= 2; a <<= 2; a >>= 1; a |= 3; a &= 14; a ^= 1
b ||= 1; c &&= 1; @d ||= 2; @d &&= 3; $e ||= 4
p [a, b, c, @d, $e]
a += (a = 100)
p a
