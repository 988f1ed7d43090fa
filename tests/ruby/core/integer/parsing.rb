# Reading integers, leniently and strictly.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

["12", " -12 ", "+1_000", "1__0", "_1", "1_", "", "-", "- 1", "12abc", "0x1F", "0b11", "0o17", "017", "0_8", "0d19", "0x", "0x_1", "1e3", "9" * 30].each do |text|
  p [text.to_i, text.to_i(2), text.to_i(16), text.to_i(0), text.hex, text.oct]
  try { Integer(text) }
end
p "zz".to_i(36), Integer("ff", 16), Integer("0xff", 16), Integer(3.9), Integer(1e20), Integer("z", exception: false), Integer(nil, exception: false)
try { "1".to_i(1) }
try { "1".to_i(-1) }
try { Integer(nil) }
try { Integer([]) }
try { Integer(1, 2) }
try { Integer("2", 2) }
try { Integer(Float::NAN) }
try { Integer("1\0") }
