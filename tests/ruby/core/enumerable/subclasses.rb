# Subclasses of the core collections that have methods of their own.
class Backwards < Array
  def each(&block) = reverse_each(&block)
end
b = Backwards[1, 2, 3]
p b.inject([]) { |all, n| all << n }, b.each_with_object([]) { |n, all| all << n }, b.map { |n| n }
b.each_with_index { |n, i| p [n, i] }
class FromOne < Array
  def [](index) = super(index - 1)
  def size = 0
end
f = FromOne[1, 2, 3]
p f[1], f.map { |n| n }, f.select(&:odd?), f.each { |n| print n }
