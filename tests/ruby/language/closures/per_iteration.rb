# Blocks get fresh variables, while loops share them.
fs = []
2.times { |i| fs << -> { i } }
for j in 0..1 do fs << -> { j } end
k = 0
while k < 2 do v = k; fs << -> { v }; k += 1 end
p fs.map(&:call)
