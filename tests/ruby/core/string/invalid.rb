# Each byte that is not valid UTF-8 is a character.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

["a\xFFb", "\xE3\x81", "é\x80\x80", "\xF0\x9F\x98é", "\xC0\x80", "\xED\xA0\x80"].each do |s|
  p s, s.length, s.chars, s.reverse, s[1], s[-1], s[1..], s.center(6, "*"), s.valid_encoding?
end
p "é".start_with?("\xC3"), "é".end_with?("\xA9"), "é".include?("\xA9"), "é".delete_prefix("\xC3"), "é".chomp("\xA9")
try { "\xFFa".upcase }
