# Anonymous splats forward arguments.
def show(*a, **k) = [a, k]
def rest(*) = show(0, *)
def keys(**) = show(z: 0, **)
def both(*, **) = show(*, **)
p rest(1, 2), keys(a: 1), both(1, a: 2), both
