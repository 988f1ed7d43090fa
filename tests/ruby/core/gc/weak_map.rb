# A WeakMap goes by identity, and keeps neither keys nor values.
map = ObjectSpace::WeakMap.new
key, value = "k", "v"
map[key] = value
map[1] = :one
p map[key], map["k"], map.key?(1), map.size, map.delete(1), map.delete(1) { :none }
map.each { |k, v| p [k, v] }
def fill(map, kept) = 20.times { |n| map[Object.new] = kept; map[n] = Object.new }
fill(map, value)
3.times { GC.start }
p map.size < 10, map[key], map.keys.include?(key), map.values.include?(value)
