# Reading by index, span and range.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

a = [0, 1, 2, 3, 4]
p [0, 4, 5, -1, -5, -6, 1.9].map { |i| a[i] }
p [[0, 2], [4, 9], [5, 1], [6, 1], [-2, 5], [-6, 1], [1, -1], [2, 0]].map { |i, n| a[i, n] }
p [1..2, 1...2, 1.., ..2, ...-1, -2..-1, 3..1, 5..9, 6..9, -6..1, 0..-9].map { |r| a.slice(r) }
p a.at(-2), a.first, a.last, a.first(2), a.last(9), a.take(0), a.drop(3), a.drop(9), [].first, [].last(1)
p a.values_at(0, -1, 9, 3..6), a.values_at(7..8), a.fetch(1), a.fetch(9, :none), a.fetch(9) { |i| i * 2 }
p [[1, [2, {a: 3}]]].dig(0, 1, 1, :a), [[1]].dig(3, 0), a[1, 2**62]
try { a.fetch(-6) }
try { a["1"] }
try { a[nil] }
try { a[2**64] }
try { a.first(-1) }
try { a.take(-1) }
try { a.drop(-1) }
try { a.dig(0, 0) }
