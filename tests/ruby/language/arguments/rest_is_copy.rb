# A rest parameter never aliases the caller's array.
def go(*a) = a << 1
list = [0]
p go(*list), list, go, go
p go(*list, list.pop)
