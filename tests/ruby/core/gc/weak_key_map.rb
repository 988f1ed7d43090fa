# A WeakKeyMap goes by equality, and keeps a value while its key lives.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

map = ObjectSpace::WeakKeyMap.new
key = "k"
map[key] = [1]
def fill(map) = 20.times { |n| map[[n]] = n }
fill(map)
3.times { GC.start }
p map["k"], map.getkey("k").equal?(key), (0...20).count { |n| map.key?([n]) } < 10
p map.delete("k"), map.key?("k"), map.clear[key]
try { map[1] = 1 }
