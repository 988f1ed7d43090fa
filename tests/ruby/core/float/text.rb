# Floats print with the fewest digits that identify them.

p 0.0, -0.0, 1.0, 0.1 + 0.2, 100.0, 1e14, 999999999999999.0, 1e15, 1234567890123456.0, 1234567890123456.5, 1e16, 1.5e300, 0.0001, 0.00009, -1.25e-7, 5e-324
p Float::INFINITY, -Float::INFINITY, Float::NAN, Float::MAX, Float::MIN, Float::EPSILON, Float::DIG, Float::MANT_DIG, Float::MAX_EXP, Float::MIN_10_EXP
puts "#{1.5} #{2.0**70} #{1e23}"
