# The directives for strings and characters.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

p format("%s|%5s|%-5s|%.2s|%5.1s|%05s", :a, "é", nil, "héllo", 12, "a"), format("%p|%8p", "a", nil), sprintf("100%%")
p format("%c%c%3c%-3c|", 65, "hello", 0x3b1, "é"), "%s" % [[1, 2]], "%s and %s" % %w[a b], "%s" % nil, "plain" % 1
p printf("%d-%s\n", 1, "a"), printf
try { "%c" % -1 }
try { "%c" % nil }
try { format }
try { format(1) }
