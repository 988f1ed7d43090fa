# Sorting, and extremes.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p [3, -1, 2].sort, [2.5, -1.0, 1e300, 0.0].sort, %w[b ab a].sort, [2, 1.5, 2**70, -3].sort, [[2, 1], [1, 2], [1]].sort, [:b, :a].sort
p [1, 3, 2].sort { |a, b| b <=> a }, [1, 3, 2].sort { |a, b| (a - b) * 0.5 }, [3, 1].sort!, %w[ccc a bb].sort_by!(&:size)
p [3, 1, 2].min, [3, 1, 2].max, [].min, [3, 1, 2].min(2), [3, 1, 2].max(2), [3, 1, 2].minmax, [1, 2.5].max, [1, 2].max { |a, b| b <=> a }
try { [1, "a"].sort }
try { [1, nil].max }
try { [1, 2].sort { nil } }
try { [1.0, Float::NAN].sort }
try { [1].min(-1) }
a = [3, 1, 2]
try { a.sort! { raise "stop" } }
p a.sort { |x, y| a.clear; x <=> y }.size
turn = 0
p (1..40).to_a.sort { (turn += 1) % 3 - 1 }.sort == (1..40).to_a
