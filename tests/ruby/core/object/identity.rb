# Equality, hashes and ids.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

a, b = Object.new, Object.new
p a == a, a == b, a != b, !a, a.equal?(a), a.eql?(b), a === a, a <=> a, a <=> b, a.nil?
class Same; def ==(other) = true; end
p Same.new != 1, Same.new === 1, Same.new <=> 1, Same.new.eql?(1)
p a.hash == a.hash, a.hash == b.hash, {a => 1}[a]
p a.object_id == a.__id__, a.object_id == b.object_id, a.dup.object_id == a.object_id, a.instance_variables
p 1.object_id, -1.object_id, nil.object_id, true.object_id, false.object_id, :a.object_id == :a.object_id
frozen = "a".freeze
p frozen.object_id == frozen.object_id, Array.new(20) { Object.new.object_id }.uniq.size
p 1.is_a?(Comparable), 1.kind_of?(String), 1.instance_of?(Numeric), a.instance_of?(Object)
try { 1.is_a?(1) }
try { Object.new(1) }
