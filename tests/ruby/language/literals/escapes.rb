# Escapes in both kinds of quotes.
p "a\tb\n\e\s\\\"", 'a\n\'\\', "\x41\101\u00e9\u{1F600}", ?a, %q(a(b)), %Q[#{1}], "a" 'b', "\#{x} # \#$y"
