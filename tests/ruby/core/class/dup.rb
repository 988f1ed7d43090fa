# A copy of a class is independent.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class B; def a = 1; end
class C < B
  X = 1
  @x = 2
  def self.x = @x
  def a = super + 1
end
D = C.dup
C.remove_method(:a)
p D, D.superclass, D::X, D.x, D.new.a, C.new.a
try { BasicObject.dup }
