# Sums, with compensation for floats.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p [].sum, [1, 2].sum, [1, 2].sum(0.5), ([0.1] * 10).sum, [3.0, 1e100, -1e100].sum, [1, 0.1, 2, 0.2].sum
p [2**62 - 1, 2**62 - 1, 2].sum, [2**64, 0.5].sum, [[1], [2]].sum([]), %w[a b].sum(""), [1, 2].sum { |n| n * 0.1 }
p [Float::INFINITY, 1.0].sum, [Float::INFINITY, -Float::INFINITY].sum, (1..10).sum { 0.1 }, {a: 1, b: 2}.sum { |_, v| v }
try { ["a"].sum }
try { [0.5, nil].sum }
