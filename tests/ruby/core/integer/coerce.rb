# A program's own numbers take part through coerce, and inherit from Numeric.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

class Meters < Numeric
  attr_reader :value
  def initialize(value) = @value = value
  def coerce(other) = [Meters.new(other), self]
  def +(other) = Meters.new(value + other.value)
  def -(other) = Meters.new(value - other.value)
  def <=>(other) = value <=> (Meters === other ? other.value : other)
  def to_f = value.to_f
  def to_i = value.to_i
  def inspect = "#{value}m"
end

class Broken
  def coerce(_) = 1
end

three = Meters.new(3)
p 1 + three, 1.5 - three, 1 < three, 4.0 <=> three, 3 == three, -three, (-three).abs, three.zero?, three.positive?
p three.round, three.to_int, three.integer?, Math.sqrt(Meters.new(4)), [1, 2, 3, 4][three]
p 1.coerce(2), 1.coerce(2.5), 1.coerce("2"), 1.5.coerce(2), (2**70).coerce(2), 1.integer?, 1.0.integer?, 1.dup, 1.finite?
try { 1 + Broken.new }
try { 1.0 + Object.new }
try { 1.coerce(nil) }
try { Integer.new }
try { Float.new }
