# A seed gives the same numbers as it does in Ruby.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[0, 42, -42, 2**32, 3**70].each do |seed|
  srand(seed)
  p [rand, rand(1), rand(6), rand(-10), rand(2**32), rand(2**40 + 5), rand(2**64), rand(10**30), rand(0), rand(nil), rand(2.9)]
  p [rand(1..6), rand(-5...5), rand(2**70..2**71), rand(1.0..2.0), rand(1...2.5), rand(3..3), rand(3...3), rand(2..1), rand(1.0..1.0)]
  p srand(1)
end
try { rand("a") }
try { srand("a") }
