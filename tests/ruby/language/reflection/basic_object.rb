# A BasicObject proxy forwards nearly everything.
class Proxy < BasicObject
  def initialize(t) = @t = t
  def method_missing(name, *a, &b) = @t.__send__(name, *a, &b)
end
x = Proxy.new([1, 2])
p x.class, x.map { it + 1 }, x.inspect, x == x, !x
