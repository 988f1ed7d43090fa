# Changing case.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

["hello World", "ÉCOLE été", "straße", "", "1a", "ABC"].each do |s|
  p [s.upcase, s.downcase, s.capitalize, s.swapcase, s.upcase(:ascii)]
  p [s.dup.upcase!, s.dup.downcase!, s.dup.capitalize!, s.dup.swapcase!]
end
try { "a".upcase(:loud) }
