# Storing, finding and removing entries.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

h = {a: 1, "b" => 2, 3 => nil}
p h[:a], h["b"], h[3.0], h.store(:c, 4), h.size, h.keys, h.values, h.to_a, h.empty?, h.key?(3), h.include?(4), h.value?(2), h.key(2)
p h.fetch(3), h.fetch(:z, 0), h.fetch(:z) { |key| key }, h.values_at(:a, :z), h.fetch_values(:a), {a: {b: [5]}}.dig(:a, :b, 0)
p h.delete(:a), h.delete(:a), h.delete(:a) { |key| [key] }, h.shift, h.assoc(:c), h.rassoc(4), h
h[:a] = 0
h[3] = 1
p h, h.clear, h.shift
try { h.fetch("x") }
try { h.fetch("x" * 80) }
try { {a: 1}.dig(:a, :b) }
begin
  h.fetch(:gone)
rescue KeyError => error
  p error.key, error.receiver.equal?(h)
end
