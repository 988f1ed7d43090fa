# Underscore parameters may repeat, and the first wins.
p proc { |_, _, c| [_, c] }.call(1, 2, 3), proc { |_a, (_a, b)| [_a, b] }.call(1, [2, 3])
def go(_, _) = _
p go(1, 2)
