# Subclasses of the core collections that have an `each` of their own.
class Backwards < Array
  def each(&block) = reverse_each(&block)
end
b = Backwards[1, 2, 3]
p b.inject([]) { |all, n| all << n }, b.each_with_object([]) { |n, all| all << n }, b.map { |n| n }
b.each_with_index { |n, i| p [n, i] }
