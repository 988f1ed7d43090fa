# Rounding floats to a number of digits.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[0.0, 0.5, 1.5, 2.5, -2.5, 2.675, 5.015, 0.285, -0.001, 291.39999999999998, 12345.678, 0.1 + 0.2, 1e-20, 1e20].each do |x|
  [0, 1, 2, 5, 15, 16, 21, 400, -1, -3].each do |n|
    p [x.round(n), x.round(n, half: :even), x.round(n, half: :down), x.floor(n), x.ceil(n), x.truncate(n)]
  end
end
p 0.49999999999999994.round, 2.5.round(half: "even"), 2.5.round(half: nil), Float::INFINITY.round(2), Float::NAN.floor(1)
try { Float::NAN.round }
try { Float::INFINITY.floor }
try { (-Float::INFINITY).ceil(-1) }
try { 1.5.round(half: 1) }
try { 1.5.round("1") }
