# Stepping through ranges.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[[1..10, 3], [1...10, 3], [10..1, -4], [10...2, -4], [1..3, -1], [(1..), 5], [1..2, 0.5], [1.0..3, 1], ["a".."e", 2], ["a".."aaa", "a"], ["a"..."aaa", "a"], [:a..:e, 2]].each do |range, step|
  all = []
  p range.step(step) { |element| break if (all << element).size > 5 }, all
end
(1..5).%(2) { |i| p i }
try { (1..3).step(0) {} }
try { (..3).step(1) {} }
try { (1..3).step("a") {} }
