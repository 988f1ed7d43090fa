# Keys of every kind, and how they are shown.
Point = Struct.new(:x)
class Caseless
  attr_reader :text
  def initialize(text) = @text = text
  def hash = text.downcase.hash
  def eql?(other) = text.downcase == other.text.downcase
end
p({Caseless.new("A") => 1}[Caseless.new("a")], {Point.new(1) => 2}[Point.new(1)], {{a: 1, b: 2} => 3}[{b: 2, a: 1}], {2**70 => 4}[2**70])
key = +"text"
h = {key => 1}
key << "!"
p h, h.keys[0].frozen?
list = [1]
h = {list => 1}
list << 2
p h.rehash[[1, 2]]
p({a: 1, "a b": 2, "a?": 3, :+ => 4, "a=": 5, nil => {}, 1.5 => [], "s" => :t}, {}.to_s)
