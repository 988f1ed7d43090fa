# Float arithmetic, with zeros, infinities and NaN.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

NUMBERS = [7.5, -2.0, 3, -0.0, 1e300, Float::INFINITY, Float::NAN]
NUMBERS.grep(Float).each do |a|
  p [-a, a.abs, a.nan?, a.infinite?, a.finite?, a.zero?, a.positive?, a.negative?, a.next_float, a.prev_float, a**2, a**-1]
  NUMBERS.each do |b|
    p [a + b, a - b, a * b, a / b, a.fdiv(b), a.quo(b)]
    try { [a % b, a.remainder(b)] }
    try { a.divmod(b) }
  end
  try { a.to_i }
end
p 7.5.div(2), 0.0.eql?(-0.0), 1.5.hash == 1.5.hash, 1.0.eql?(1)
try { 1.0 + nil }
try { 1.0 < "a" }
