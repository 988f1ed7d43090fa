# Defining struct classes.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

P = Struct.new(:x, :y) do
  def initialize(x, y = 9) = super
  def sum = x + y
end
class Q < Struct.new(:x)
  def initialize(x) = (@extra = 1; super(x * 2))
end
p P.new(1).sum, Q.new(2), P.superclass, Struct.new("Old", :a).new(1), Struct.new(:a?, :B).new
try { Struct.new(:a, :a) }
try { Struct.new("old") }
try { Struct.new(:a, 1) }
