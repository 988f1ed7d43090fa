# Bit operations see an endless two's complement.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

NUMBERS = [0, 5, -1, -256, 2**62, -2**64, 2**127 - 1, -2**127, 3**90, -3**90]
NUMBERS.each do |a|
  p [~a, a.bit_length, a.size, a[0], a[64], a[500], a[-1], a[2**70], a[2, 5], a[1..4], a[1...4], a[60..]]
  p [0, 1, 62, 64, 127, 200, -1, -127, -200].map { |n| [a << n, a >> n] }
  p NUMBERS.map { |b| [a & b, a | b, a ^ b] }
end
p 1 >> 2**70, -1 >> 2**70, 0 << 2**70, 1 << 2.9, 6.allbits?(2), 6.allbits?(3), 6.anybits?(3), 6.nobits?(1), 16[..3]
try { 1 & 1.5 }
try { 1 | "a" }
try { 1 << nil }
try { 1[..3] }
