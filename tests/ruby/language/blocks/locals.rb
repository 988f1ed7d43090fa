# Parameters and block-locals shadow outer variables.
a = b = c = 0
[1, 2].each { |a; b| p b; b = c = a }
p a, b, c
2.times { |i| fresh = 1 if i == 0; p fresh }
