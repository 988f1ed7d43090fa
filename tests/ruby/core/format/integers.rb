# The integer directives, with each flag.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

["", "8", "-8", "08", "+", " ", "#", "#010", "+#", ".5", "#.5", "10.5", "010.5", ".0", "#.0"].each do |flags|
  [0, 42, -1, -256, 2**70, -2**70].each { |n| puts %w[d x X o b].map { |letter| "[%#{flags}#{letter}]" % n }.join }
end
p format("%d %i %u %B", 3.99, "0x1f", -2.5, 5)
try { "%d" % nil }
try { "%d" % "z" }
try { "%x" % Float::NAN }
