# And and or give an operand and stop early.
p nil && p(1), false || nil, 1 && 2, (nil or 3), (not 1), !nil
a = 1 and b = nil or c = 3
p [a, b, c]
