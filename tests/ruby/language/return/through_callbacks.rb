# Return crosses methods that the core calls back.
class Hook
  def initialize(&b) = @b = b
  def to_s = @b.call
  def hash = @b.call
  def ==(other) = @b.call
end
def a = "#{Hook.new { return 1 }}"
def b = { 0 => 0 }[Hook.new { return 2 }] = 1
def c = [Hook.new { return 3 }] == [0]
p a, b, c
