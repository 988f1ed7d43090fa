# Joining, repeating and growing strings.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p "a" + "é", "ab" * 3, "ab" * 0, "" * 10**12, "x" * 2.9
s = +"ab"
p s << "c" << 100 << 233, s.length, s << s, s.concat, s.concat("1", s, 50), s.prepend("<", "<"), s.prepend(s)
try { "a" + 1 }
try { "a" + nil }
try { "a" * -1 }
try { "abc" * (2**62) }
try { "a" * 2**64 }
try { s << -1 }
try { s << 0xD800 }
try { s << 0x110000 }
try { s << 2**64 }
try { s << :a }
