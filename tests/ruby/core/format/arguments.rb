# Choosing arguments by order, number and name.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

p format("%*d|%-*d|%*d|%.*f", 4, 1, 4, 2, -4, 3, 2, 3.14159), format("%2$s %1$s %2$5s", "a", "b"), format("%1$*2$d", 1, 4)
p format("%<a>d %<b>5.1f %5<a>d %{a} %-4{a}|", a: 1, b: 2.5), "%{a}" % { a: nil }, "%{a}" % Hash.new(3)
["%", "%y", "%d %d", "%<a>d", "%1$d %d", "%d %1$d", "%2$d", "%-%", "%5 d", "%.2 d", "%.1.2f", "%5", "%<a", "%99999999999d"].each do |template|
  try { format(template, 1) }
end
try { format("%<a>d", b: 1) }
try { format("%{a}", b: 1) }
try { format("%{a} %s", a: 1) }
