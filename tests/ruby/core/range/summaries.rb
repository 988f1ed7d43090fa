# Sizes, sums and extremes need no iteration.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[1..4, 1...4, 4..1, 1...1, 1..10**20, 1..3.5, 1...3.0, 1.5..3, 1.5...3, "a".."d", "a"..."d", (1..), (..3), (...3)].each do |range|
  %w[size min max minmax].each { |name| try { range.send(name) } }
end
p (1..100).sum, (1...100).sum(5), (5..1).sum, (1..10**20).sum, (1..3).sum(0.5), (1..3).sum { |i| i * i }
p (1..5).count, (1..5).count(2), (1..5).count(&:odd?), (1..).count, ("a".."c").count
p (1..5).min(2), (1..5).max(2), (1..5).min { |a, b| b <=> a }, (1..5).max { |a, b| b <=> a }
