# Merging, slicing, converting and comparing.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

h = {a: 1, b: 2}
p h.merge({b: 3}, {c: 4}), h.merge({a: 5}) { |key, old, new| [key, old, new] }, h.merge, h.dup.update(z: 0), h.dup.replace({x: 1})
p h.slice(:b, :z), h.except(:b), h.invert, h.to_h.equal?(h), h.to_h { |k, v| [v, k] }, h.flatten, {a: nil, b: false}.compact, [:b].map(&h)
p h == {b: 2, a: 1.0}, h.eql?({b: 2, a: 1.0}), h == {a: 1}, h == 1, h.hash == {b: 2, a: 1}.hash, h > {a: 1}, h < h, h <= h
p Hash[1, 2], Hash[[[1, 2], [3]]], Hash[h]
try { h.merge(1) }
try { h.to_h { 1 } }
try { h.to_h { [1] } }
try { Hash[1] }
h.freeze
[[:[]=, 1, 2], [:delete, :z], [:clear], [:shift], [:update, {}], [:default=, 1], [:replace, {}]].each { |call| try { h.send(*call) } }
[:select!, :delete_if, :transform_values!, :transform_keys!].each { |name| try { h.send(name) { 1 } } }
