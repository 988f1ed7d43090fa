# Arithmetic and set operators.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p [1] + [2], [1, 2] * 2, [1] * 0, [] * 9, [0] * 3, [1, 2] * "-"
p [1, 1, 2, 3, 1.0] - [1], [1, 1, 2, 3] & [3, 1, 9], [1, 1, 2] | [3, 2], ["a", "b"] - ["a"], [[1], [2]] & [[2]]
p (1..20).to_a - (3..19).to_a, (1..20).to_a & (19..40).to_a, [1].union([2], [1, 3]), [1, 2, 3].difference([1], [3])
p [1, 2].intersection([2], [2, 3]), [1].intersect?([1]), [1].intersect?([2])
p [1, 1.0, 1, "a", "a", [1], [1]].uniq, [1, 2, 3, 4].uniq { |n| n % 2 }, [1, 2].uniq!, [1, 1].uniq!
try { [1] + 1 }
try { [1] - nil }
try { [1] * -1 }
try { [1, 2] * 2**61 }
try { [1] * nil }
