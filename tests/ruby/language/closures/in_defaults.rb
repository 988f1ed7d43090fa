# A default argument captures parameters while they are being bound.
def go(a, f = -> { a += 1 }, *r, k: -> { [a, r] })
  a *= 10
  [f.(), k.(), a]
end
p go(1), go(2, -> { 0 }, 3)
