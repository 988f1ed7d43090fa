# Padding and reversing.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

[-1, 2, 3, 8].each { |width| p ["aé".ljust(width), "aé".rjust(width, "0"), "aé".center(width, "é-"), "".ljust(width, "123")] }
p "abc".reverse, "aé😀".reverse, "".reverse, "aa".dup.reverse!
try { "a".ljust(5, "") }
try { "a".center("5") }
