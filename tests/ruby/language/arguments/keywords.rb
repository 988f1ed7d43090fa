# Keywords bind by name.
def go(a:, b: a + 1, c: b + 1) = [a, b, c]
p go(a: 1), go(c: 0, a: 5), go(b: nil, c: false, a: 1), go(**{ a: 1 }, b: 7)
