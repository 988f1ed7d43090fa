# A multiple assignment's value is its right side.
list = [1, 2]
p (a, b = list).equal?(list), (a, b = 1, 2, 3), (a, b = 5)
*c = list
p c.equal?(list)
