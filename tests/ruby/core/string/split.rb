# Splitting into fields.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

[0, 1, 2, 3, 4, -1].each do |limit|
  p " a  b\tc\n".split(" ", limit), ",a,,b,,".split(",", limit), "aéc".split("", limit), "a--b-".split("--", limit), "".split(",", limit)
end
p "a b".split, "a b".split(nil), "  ".split, "  ".split(" ", -1), ",".split(","), "a\0b\vc".split
p "a,b".split(",") { |field| p field }
try { "a".split(1) }
