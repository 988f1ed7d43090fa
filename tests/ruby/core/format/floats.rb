# The float directives, with each flag.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

["", "12", "-12.2", "012.3", "+", " .1", ".0", "#.0", "#", ".20"].each do |flags|
  [0.0, -0.0, 2.5, -1234.5678, 1e-5, 999999.5, 1e20, 7, Float::INFINITY, Float::NAN].each do |x|
    puts %w[f e E g G a].map { |letter| "[%#{flags}#{letter}]" % x }.join
  end
end
p "%.2f" % 2.675, "%.1f" % 10**30, "%f" % "1.5", ("%.2000f" % 0.1).size
try { "%f" % nil }
try { "%f" % "z" }
