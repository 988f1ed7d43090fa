# Changing parts of strings.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

s = +"hello"
s[0] = "J"; p s
s[1, 3] = "é"; p s, s.length, s[2]
s[1..1] = "umb"; p s, s.length, s.ascii_only?
s[-1] = ""; p s
s[4] = "!"; p s
s["um"] = s; p s
s[0, 0] = s; p s
p s.slice!(0), s.slice!(1, 2), s.slice!(-3..), s.slice!("um"), s.slice!(99), s
p [0, 1, 3, -1, -2, -4].map { |i| "aéc".dup.insert(i, "_") }
try { s[99] = "x" }
try { s[-99, 1] = "x" }
try { s[0, -1] = "x" }
try { s["zz"] = "x" }
try { s[99..100] = "x" }
try { s[0] = 1 }
try { s.insert(99, "x") }
try { s.insert(-99, "x") }
