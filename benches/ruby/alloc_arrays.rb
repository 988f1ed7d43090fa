# Allocation-heavy: lists permutations and subsets as many small arrays.
def permutations(items)
  return [[]] if items.empty?

  items.each_with_object([]) do |item, result|
    permutations(items - [item]).each { |rest| result << [item] + rest }
  end
end

def subsets(items)
  items.inject([[]]) { |found, item| found + found.map { |subset| subset + [item] } }
end

checksum = 0
80.times do |round|
  checksum += permutations((round...round + 7).to_a).sum { |order| order.first * order.last }
  checksum += subsets((1..14).to_a).sum(&:size)
end
puts checksum
