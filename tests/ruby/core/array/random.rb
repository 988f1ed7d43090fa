# Shuffling and sampling from a seed.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

srand(42)
a = (1..12).to_a
p a.shuffle, a.sample, a.sample(2), a.sample(3), a.sample(7), a.sample(11), [].sample, [1].sample(5), a.shuffle!.equal?(a), a
generator = Object.new
def generator.rand(limit) = limit / 2
p [1, 2, 3, 4].shuffle(random: generator), [1, 2, 3].sample(random: generator)
try { a.sample(-1) }
