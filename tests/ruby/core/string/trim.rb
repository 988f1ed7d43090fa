# Removing the ends of strings.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

[" \t a b \n\0", "\0 a", "a", "", "  ", "a\r\n", "a\n\r", "a\n\r\n\n", "é"].each do |s|
  p [s.strip, s.lstrip, s.rstrip, s.chomp, s.chomp(""), s.chomp(nil), s.chomp("a"), s.chop]
  p [s.dup.strip!, s.dup.lstrip!, s.dup.rstrip!, s.dup.chomp!, s.dup.chop!]
end
p "abc".delete_prefix("ab"), "abc".delete_prefix("c"), "abc".delete_suffix("bc"), "abc".dup.delete_suffix!(""), "abc".dup.delete_prefix!("a")
try { "a".chomp(1) }
