# A frozen array refuses every change.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

a = [2, 1].freeze
[[:<<, 1], [:push], [:pop], [:shift], [:unshift, 1], [:[]=, 0, 1], [:insert, 0, 1], [:concat, []], [:clear], [:fill, 0], [:delete, 1],
 [:delete, 9], [:delete_at, 0], [:slice!, 0], [:replace, []], [:reverse!], [:rotate!], [:sort!], [:uniq!], [:compact!], [:flatten!],
 [:shuffle!]].each { |call| try { a.send(*call) } }
[:map!, :select!, :reject!, :delete_if, :sort_by!].each { |name| try { a.send(name) { 1 } } }
p a.dup.frozen?, a.clone.frozen?, a.sort
