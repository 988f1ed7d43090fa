# Visiting the elements of ranges.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

class Day
  attr_reader :number
  def initialize(number) = @number = number
  def succ = Day.new(number + 1)
  def <=>(other) = number <=> other.number
  def inspect = "day #{number}"
end

[1..3, 1...3, 3..1, 1..2.5, 2**62 - 1..2**62, "a".."e", "y"..."ab", "08".."11", :a..:c, Day.new(1)..Day.new(3), Day.new(1)...Day.new(3)].each do |range|
  all = []
  p range.each { |element| all << element }, range.reverse_each { |element| all << element }
  p all, range.to_a, range.map { |element| [element] }, range.first(2), range.last(2)
end
p (1..).each { |i| break i if i > 3 }, (..3).reverse_each { |i| break i if i < 0 }, ("a"..).first(3), (1..Float::INFINITY).first(2), (1...3).last
p (1..100).bsearch { |i| i * i >= 50 }, (1..100).bsearch { |i| 7 - i }, (1..3).bsearch { false }
try { (1.0..2).each {} }
try { (..1).each {} }
try { (1..).to_a }
try { (1..).reverse_each {} }
try { (1..).last }
try { (..1).first }
try { (1..3).first(-1) }
try { (1..3).last(-1) }
