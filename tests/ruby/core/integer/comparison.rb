# Integers compare exactly, even with floats.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

NUMBERS = [1, 1.0, 2**53 + 1, 2.0**53, 2**64, 2.0**64, 10**400, -10**400, Float::INFINITY, -Float::INFINITY, Float::NAN]
NUMBERS.each { |a| p NUMBERS.map { |b| [a <=> b, a == b, a < b, a >= b, a.eql?(b)] } }
p 1 == "1", 1 <=> "1", 1 === 1.0, (2**70).hash == (2**70).hash, 0.zero?, 1.positive?, (-2**70).negative?, 0.nonzero?, 3.nonzero?
p({ 2**70 => :big, 1 => :small, 1.0 => :float }.values_at(2**70, 1, 1.0))
try { 1 < "a" }
try { 1 >= nil }
try { 2**70 > :a }
