# Spreading converts with to_ary and checks the result.
require_relative "../lib/attempt"

class Box
  def initialize(v) = @v = v
  def to_ary = @v
end
def give(v) = yield(v)
p give(Box.new([1, 2])) { |a, b| [a, b] }, give(Box.new(nil)) { |a, b| [a.class, b] }
attempt { give(Box.new(1)) { |a, b| a } }
p give(Box.new(1)) { |a| a.class }
