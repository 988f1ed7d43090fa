# Changing visibility, by default and by name.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class C
  def a = 1
  def b = 2
  p private(:a), private(:a, :b), public([:b]), protected
  def c = 3
  def self.make = new
  private_class_method :new
end
class D < C
  public :a
  public_class_method :new
end
try { C.new }
try { C.make.a }
try { C.make.c }
p C.make.b, D.new.a
try { C.send(:private, :none) }
try { C.private :b }
