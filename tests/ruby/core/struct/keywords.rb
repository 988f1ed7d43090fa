# Initializing by keyword.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

K = Struct.new(:a, :b, keyword_init: true)
S = Struct.new(:a, :b)
F = Struct.new(:a, keyword_init: false)
p K, K.new(b: 1), K.new, K.new({ a: 1 }), S.new(a: 1), S.new({ a: 1 }), S.new(1, b: 2), F.new(a: 1)
p K.keyword_init?, S.keyword_init?, F.keyword_init?
try { K.new(1) }
try { K.new(c: 1, d: 2) }
