# A default argument may yield.
def go(a = yield(1), k: yield(a)) = [a, k]
p go { |x| x + 1 }, go(5) { |x| x * 2 }
