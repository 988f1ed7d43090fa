# Reading floats, leniently and strictly.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

["1.5", " -1.5e3 ", "1_000.2_5", "1__0", ".5", "1.", "1.e2", ".", "", "1e", "1e+", "1E-2", "1.5x", "0x1p3", "0x1.8", "-0", "Infinity", "NaN", "1e400", "1._5"].each do |text|
  p text.to_f
  try { Float(text) }
end
p Float(1), Float(2**70), Float("x", exception: false), Kernel.Float("2")
try { Float(nil) }
try { Float([]) }
try { Float(true) }
try { Float("1\0") }
