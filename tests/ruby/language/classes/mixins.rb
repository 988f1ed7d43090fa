# Comparable and Enumerable build on one method each.
class Size
  include Comparable, Enumerable
  attr_reader :n
  def initialize(n) = @n = n
  def <=>(o) = n <=> o.n
  def each = 1.upto(n) { |i| yield i }
end
a, b = Size.new(2), Size.new(3)
p a < b, a == Size.new(2), [b, a].min.n, b.map { it * 2 }, b.find(&:even?)
