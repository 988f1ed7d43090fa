# Strings as bytes.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

s = +"aé"
p s.bytes, s.getbyte(0), s.getbyte(-1), s.getbyte(3), s.getbyte(-4), s.sum, s.sum(8), s.sum(64)
p s.byteslice(0), s.byteslice(1, 2), s.byteslice(1..1), s.byteslice(3, 1), s.byteslice(3), s.byteslice(4, 1), s.byteslice(-2..)
p s.length, s.setbyte(1, 0x141), s.setbyte(-1, -190), s, s.length, s.ascii_only?
s.setbyte(0, 2**64 + 200)
p s, s.ascii_only?, s.valid_encoding?, "é".ord, "a😀".codepoints
try { s.setbyte(3, 0) }
try { s.setbyte(0, nil) }
try { "".ord }
try { s.ord }
