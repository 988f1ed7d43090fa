# Defaults run at each call, in order, and see earlier parameters.
def go(a = [], b = a.size, c = (local = b + 1)) = [a << 1, b, c, local]
p go, go, go([5]), go([], 1, 2)
def early(a = (return :early if true)) = :late
p early, early(1)
