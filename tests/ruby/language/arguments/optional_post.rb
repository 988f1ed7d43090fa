# Required parameters are filled before optional ones.
def go(a, b = :b, c = :c, *d, e) = [a, b, c, d, e]
2.upto(6) { |n| p go(*(1..n).to_a) }
