# Writing by index, span and range.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

def change = [0, 1, 2, 3].tap { |a| yield a }
p change { |a| a[4] = 9 }, change { |a| a[6] = 9 }, change { |a| a[-4] = 9 }
p change { |a| a[1, 2] = 9 }, change { |a| a[1, 0] = [8, 9] }, change { |a| a[0, 3] = [] }, change { |a| a[6, 1] = [9] }
p change { |a| a[0, 1] = [7, 8, 9] }, change { |a| a[0, 9] = [9] }, change { |a| a[1, 1] = a }, change { |a| a[2, 9] = nil }
p change { |a| a[1..2] = [7, 8, 9] }, change { |a| a[2..0] = 9 }, change { |a| a[-2..] = [] }, change { |a| a[5..6] = 9 }
try { change { |a| a[-5] = 0 } }
try { change { |a| a[-5, 1] = 0 } }
try { change { |a| a[0, -1] = 0 } }
try { change { |a| a[-5..1] = 0 } }
try { change { |a| a[2**62] = 0 } }
p change { |a| a.insert(1, 8, 9) }, change { |a| a.insert(-2, 9) }, change { |a| a.insert(6, 9) }, change { |a| a.insert(9) }
try { change { |a| a.insert(-6, 0) } }
p change { |a| a.fill(9) }, change { |a| a.fill(9, 2) }, change { |a| a.fill(9, 5, 2) }, change { |a| a.fill(9, 1..2) }
p change { |a| a.fill { |i| -i } }, change { |a| a.fill(-2) { |i| -i } }, change { |a| a.fill(9, -9, 1) }, change { |a| a.fill(9, 1, -1) }
try { [].fill }
try { [].fill(0, 0, 2**62) }
