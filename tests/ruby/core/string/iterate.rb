# Yielding characters and bytes.
s = +"aé"
p s.each_char { |c| p c; s << "x" }
p s.each_byte { |byte| p byte; s.chop! }
p "aé".each_codepoint { |code| p code }, "ab".chars { |c| p c }, "ab".bytes { |byte| p byte }
p "abc".each_char { |c| break c if c == "b" }
"".each_char { p :never }
