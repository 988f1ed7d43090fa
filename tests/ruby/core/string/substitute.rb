# sub and gsub with string patterns.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p "banana".sub("an", "_"), "banana".gsub("an", "é"), "aaa".gsub("aa", "b"), "aé".gsub("", "-"), "".gsub("", "-"), "a.b".gsub(".", "")
p "abc".sub("b", '[\0\&\`\1\\\\\n]'), "abc".sub("b", "\\'"), "abc".sub("b", "\\")
count = 0
p "a a".gsub("a") { |match| "#{match}#{count += 1}" }, "a a".sub("a") { 1 }, "a".sub("a") { '\0' }
p "a b".gsub("a", "a" => 1), "a b".gsub("b", "a" => 1), "aba".gsub("a", &:upcase)
s = +"aa"
p s.sub!("z", ""), s.gsub!("a", "a"), s.gsub!("a", s), s
try { s.gsub!("a") { s.clear } }
try { "a".sub("a") }
try { "a".sub(1, "") }
try { "a".gsub("a", 1) }
