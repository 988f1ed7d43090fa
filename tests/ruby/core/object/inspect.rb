# The default inspect and to_s, without their addresses.
def show(text)
  first, *rest = text.split("0x")
  puts first + rest.map { _1[16..] }.join
end
class Node
  attr_accessor :link
  def initialize = (@name = "n"; @link = nil)
end
node = Node.new
show Object.new.inspect
show node.to_s
show node.inspect
node.link = [node, Node.new]
2.times { show node.inspect }
p self, to_s
