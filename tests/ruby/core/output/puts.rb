# puts, print, p and putc.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

puts
puts nil, "a\n", "", :b, 1.5, [1, [2, [nil]]]
print "<"; puts []; print ">"; puts [[], []]; puts "|"
cycle = [1]
puts cycle << cycle
class Listed; def to_ary = [7, 8]; end
class Shown; def to_s = "to_s"; def inspect = "inspect"; end
puts Listed.new, Shown.new
p print(1, nil, "a", [1, "b"], Shown.new, "\n"), puts("x")
p p, p(1), p(1, 2), p([Shown.new]), pp(a: 1), pp
p putc("hé"), putc(321), putc(10)
Kernel.puts "module function"
p warn("not on standard output"), warn
try { putc nil }
try { 1.puts }
