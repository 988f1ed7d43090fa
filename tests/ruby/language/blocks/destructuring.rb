# Parenthesised parameters take arrays apart.
def give(*a) = yield(*a)
p give(1, [2, [3, 4]]) { |a, (b, (c, d))| [a, b, c, d] }
p give(1, 2) { |(a, b), (*c)| [a, b, c] }, give([[1, 2, 3], 4]) { |(a, *, b), c| [a, b, c] }
p give(nil) { |(a, *b)| [a, b] }
