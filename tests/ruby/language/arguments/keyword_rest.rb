# A double splat parameter gets a fresh hash of the rest.
def go(a: 0, **rest) = (rest[:mark] = a; rest)
h = { b: 1, "c" => 2 }
p go, go(a: 1, **h), go(**h), h
