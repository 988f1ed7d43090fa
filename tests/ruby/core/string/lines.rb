# Splitting into lines.
text = "one\r\ntwo\n\n\nthree"
p text.lines, text.lines(chomp: true), text.lines("e"), text.lines("e", chomp: true), text.lines(""), text.lines(nil), "".lines, "\n".lines
p text.each_line { |line| p line }
text.each_line("t", chomp: true) { |line| p line }
