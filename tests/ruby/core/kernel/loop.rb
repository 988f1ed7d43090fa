# loop, tap, then and itself.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

i = 0
p loop { i += 1; break i if i == 3 }
p loop { raise StopIteration }
p loop { raise Class.new(StopIteration), "sub" }
try { loop { raise IndexError, "not caught" } }
p Kernel.loop { break :k }
try { 1.loop { break } }
p 1.tap { p _1 }, 2.then { _1 + 1 }, 3.yield_self(&:to_s), 4.itself
try { 1.tap }
