# Floating-point arithmetic: swings a chain of weights joined by springs.
class Weight
  attr_reader :x, :y

  def initialize(x, y)
    @x = x
    @y = y
    @vx = @vy = 0.0
  end

  def pull_towards(other, dt)
    dx = other.x - @x
    dy = other.y - @y
    distance = Math.sqrt(dx * dx + dy * dy)
    force = 400.0 * (distance - 1.0) / distance
    @vx += force * dx * dt
    @vy += force * dy * dt
  end

  def move(dt)
    @vx *= 0.9999
    @vy = @vy * 0.9999 - 9.81 * dt
    @x += @vx * dt
    @y += @vy * dt
  end
end

chain = Array.new(20) { |i| Weight.new(i.to_f, 0.0) }
105_000.times do
  1.upto(chain.size - 1) do |i|
    chain[i].pull_towards(chain[i - 1], 0.001)
    chain[i - 1].pull_towards(chain[i], 0.001) if i > 1
    chain[i].move(0.001)
  end
end
puts format("%.6f", chain.sum { |weight| weight.x + weight.y })
