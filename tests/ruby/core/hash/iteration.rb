# Blocks, and changes during them.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

h = {a: 1, b: 2}
h.each { |pair| p pair }.each { |k, v| p [k, v] }.each { |k,| p k }.each { |*all| p all }.each { |k, *rest| p rest }.each { p _1 }
h.each_pair(&->(pair) { p pair }).each_key { |k| p k }.each_value { |v| p v }.each { |k, v = 0| p v }.each { p it }
{[1, 2] => 3}.each { |(x, y), z| p x + y + z }.each_key { |k| p k }
try { h.each(&->(k, v) { }) }
p h.map { |k, v| [v, k] }, h.map { |pair| pair }, h.map(&:last), h.select { |_, v| v > 1 }, h.reject { |k| k == :a }
p h.transform_values(&:to_s), h.transform_keys(&:to_s), h.transform_keys({a: :z}), h.dup.transform_values! { 0 }, h.dup.transform_keys!(&:to_s)
p h.dup.select! { true }, h.dup.reject! { |_, v| v == 1 }, h.dup.keep_if { false }, h.dup.delete_if { false }
p h.any? { |_, v| v > 1 }, h.all? { |_, v| v > 1 }, h.count { |_, v| v > 1 }, h.min_by { |_, v| -v }, h.sort_by { |_, v| -v }, h.find { |_, v| v == 2 }
p h.each_with_index { |(k, v), i| p [k, v, i] }, h.inject(0) { |sum, (_, v)| sum + v }, h.first, h.partition { |_, v| v == 1 }, h.sort
try { h.each { h[:new] = 1 } }
try { h.each { h.rehash } }
h.each { break }
h[:c] = 3
p h.each { |k, v| h[k] = v * 2; h.delete(:b) }, h.each { h.clear }
