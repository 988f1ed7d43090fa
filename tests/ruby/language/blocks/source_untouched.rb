# Spreading copies the array.
list = [1, 2, 3]
proc { |a, *b| b << 9; p b }.call(list)
proc { |a, b, c, d, e| p e }.call(list)
p list
