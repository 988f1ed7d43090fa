# Allocation-heavy: moves particles with immutable vectors that die young.
class Vector
  attr_reader :x, :y, :z

  def initialize(x, y, z)
    @x = x
    @y = y
    @z = z
  end

  def +(other) = Vector.new(x + other.x, y + other.y, z + other.z)
  def -(other) = Vector.new(x - other.x, y - other.y, z - other.z)
  def *(factor) = Vector.new(x * factor, y * factor, z * factor)
end

centre = Vector.new(1.0, 2.0, 3.0)
positions = Array.new(500) { |i| Vector.new(i * 0.5, i * 0.25, -1.0 * i) }
velocities = Array.new(500) { Vector.new(0.5, 0.5, 0.5) }
2800.times do
  positions.each_index do |i|
    velocities[i] += (centre - positions[i]) * 0.01
    positions[i] += velocities[i] * 0.01
  end
end
puts format("%.6f", positions.sum { |position| position.x + position.y + position.z })
