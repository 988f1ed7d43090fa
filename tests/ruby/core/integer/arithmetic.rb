# Arithmetic rounds down, on both sides of each change of representation.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

NUMBERS = [7, -3, 2**62 - 1, -2**62, 2**64 + 1, -2**127, 2**127, -10**45]
NUMBERS.each do |a|
  p [-a, a.abs, a.succ, a.pred, a.even?, a.odd?, a.to_f]
  NUMBERS.each { |b| p [a + b, a - b, a * b, a / b, a % b, a.divmod(b), a.remainder(b), a.ceildiv(b), a.fdiv(b)] }
end
p (-2**127) / -1, (-2**127) % -1, (-2**127).remainder(-1), (-2**62) / -1, (10**400).fdiv(10**399)
p 7 / 2.0, 7 % -2.5, 7.div(2.0), 7.divmod(2.5), 1.fdiv(0), 0.fdiv(0), -7.remainder(2.5)
try { 1 / 0 }
try { 1 % 0 }
try { 2**70 / 0 }
try { 1.divmod(0) }
try { 1.div(0.0) }
try { 1 % 0.0 }
try { 1.remainder(0) }
try { 1 + nil }
try { 1 * "a" }
try { 1 - :a }
