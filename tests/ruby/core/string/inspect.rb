# Writing strings as literals.
p "a\"b\\c'", "\a\b\t\n\v\f\r\e", "\0\x01\x1F\x7F", '#{a} #$a #@a #a #', "é€😀", "\u0080\u009F\u00A0\u00AD", "\u200B\u2028\uFEFF\uFFFF", "\u{10FFFF}\uE000", "\xFF\xC3"
puts "é😀\0\n\xFF\x7F".dump
