# Return packs several values.
def none = (return)
def many = (return 1, 2)
def splat(a) = (return *a)
p none, many, splat(nil), splat(1), splat([1, 2])
