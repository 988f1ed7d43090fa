# Allocation-heavy: updates a persistent search tree, copying a path each time.
class Node
  attr_reader :key, :value, :left, :right

  def initialize(key, value, left, right)
    @key = key
    @value = value
    @left = left
    @right = right
  end
end

def insert(node, key, value)
  if node.nil?
    Node.new(key, value, nil, nil)
  elsif key < node.key
    Node.new(node.key, node.value, insert(node.left, key, value), node.right)
  elsif key > node.key
    Node.new(node.key, node.value, node.left, insert(node.right, key, value))
  else
    Node.new(key, value, node.left, node.right)
  end
end

def total(node) = node ? node.value + total(node.left) + total(node.right) : 0

tree = nil
seed = 1
220_000.times do |i|
  seed = seed * 48_271 % 2_147_483_647
  tree = insert(tree, seed % 50_000, i)
end
puts total(tree)
