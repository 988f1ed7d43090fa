# Integers as text, characters and digits.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[0, -1, 255, -2**62, -2**63, 2**64, -7**60].each { |n| p [n.to_s, n.to_s(2), n.to_s(16), n.to_s(36), n.inspect] }
p 65.chr, 10.chr, 255.chr.bytes, 65.ord, 0.digits, 1234.digits, 255.digits(16), (10**40).digits(10**15), (3**90).digits.sum
try { 1.to_s(1) }
try { 1.to_s(37) }
try { 256.chr }
try { -1.chr }
try { (2**70).chr }
try { -1.digits }
try { 1.digits(1) }
try { 1.digits(-2) }
