# Making arrays.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p Array.new, Array.new(2), Array.new(2, 7), Array.new(3) { |i| i * i }, Array.new([1, 2]), Array[1, 2], Array.new(0) { 1 }
p Array.new(2.9), Array.new(4) { |i| break i if i == 2 }, Array.try_convert([1]), Array.try_convert(1)
try { Array.new(-1) }
try { Array.new("a") }
try { Array.new(2**62) }
try { Array.new(nil) }
try { Array.new([1], 2) }
try { Array.new(1, 2, 3) }
class Stack < Array
  def initialize(size) = super(size, 0)
end
s = Stack.new(2)
p s, s.class, s.dup.class, s.to_a.class, s.to_ary.class, (s + s).class, s[0, 1].class, s.map { 1 }.class
a = [1, 2]
b = a.dup
b << 3
p a, b, a.replace(b), a.replace(a), a.clear, b
