# The built-in loops ignore a subclass's `[]` and `size`.
class FromOne < Array
  def [](index) = super(index - 1)
  def size = 0
end
f = FromOne[1, 2, 3]
p f[1], f.map { |n| n }, f.select(&:odd?), f.each { |n| print n }
