# Redo restarts a block without rebinding its parameters.
[1, 10].each { |x| seen ||= 0; seen += 1; x += 1; p [x, seen]; redo if seen < 2 }
n = 0
proc { |a = p(:default)| redo if (n += 1) < 3 }.call
