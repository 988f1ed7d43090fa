# Finding one string in another.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

["banana", "bénéné"].each do |s|
  needle = s[1, 2]
  p [0, 2, 4, 6, 7, -3, -9].map { |i| s.index(needle, i) }, [0, 1, 2, 3, 99, -4, -9].map { |i| s.rindex(needle, i) }
  p s.index(""), s.index("", 6), s.rindex(""), s.rindex("", 2), s.index("z"), s.rindex("n"), s.include?(needle), s.include?("")
  p s.partition("n"), s.rpartition("n"), s.partition("z"), s.rpartition("z"), s.partition(""), s.rpartition(""), s.scan(needle)
  p s.start_with?, s.start_with?("x", "b"), s.start_with?(""), s.end_with?("a", "z")
end
try { "a".index(1) }
try { "a".include?(nil) }
try { "a".start_with?(1) }
try { "a".partition(1) }
