# Default values and procs.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

h = Hash.new(0)
h[:a] += 1
p h, h[:b], h.default, h.dup[:b], h.merge({})[:b], h.select { true }[:b], h.dig(:b), h.default_proc
fib = Hash.new { |memo, n| memo[n] = n < 2 ? n : memo[n - 1] + memo[n - 2] }
p fib[30], fib.size, fib.default, fib.default(3), fib.default_proc.class
fib.default = 1
p fib[99], fib.default_proc
h.default_proc = proc { |_, key| key }
p h[:z], h.default, Hash.new(capacity: 5)[1], Hash.new({a: 1})[1]
class Echo < Hash
  def default(key) = [key]
end
p Echo.new[1], Echo.new.merge({}).class, Echo.new.to_h.class, Echo[1, 2].class
try { Hash.new(1) { } }
try { Hash.new(size: 1) }
try { h.default_proc = 1 }
