# Hash tables: counts by string and symbol keys, and runs an evicting cache of integers.
words = Array.new(2000) { |i| "word#{i * i % 1013}" }
kinds = [:noun, :verb, :adjective, :adverb]
counts = Hash.new(0)
by_kind = Hash.new(0)
1500.times do
  words.each_with_index do |word, i|
    counts[word] += 1
    by_kind[kinds[i % 4]] += word.length
  end
end

cache = {}
arrivals = []
hits = 0
seed = 1
2_700_000.times do
  seed = seed * 48_271 % 2_147_483_647
  key = seed % 20_000
  if cache.key?(key)
    hits += 1
  else
    cache[key] = seed
    arrivals << key
    cache.delete(arrivals.shift) if cache.size > 8000
  end
end
puts counts.values.max + by_kind[:verb] + hits
