# Break finds its own activation of a recursive call.
def hold(n, outer, &b) = n == 0 ? outer.call : go(n - 1, outer || b)
def go(n, outer) = p([n, hold(n, outer) { break :broke }])
go(2, nil)
