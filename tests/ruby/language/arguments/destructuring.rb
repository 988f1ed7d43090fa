# Methods take parenthesised parameters.
def go((a, (b, *c)), d = a, (e, f)) = [a, b, c, d, e, f]
p go([1, [2, 3]], [4, 5]), go(1, 2, 3)
