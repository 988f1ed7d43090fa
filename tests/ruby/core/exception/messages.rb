# Messages, inspection and equality.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

class Own < StandardError; def to_s = "own"; end
class Told < StandardError; def message = "told"; end
[RuntimeError.new, RuntimeError.new(""), TypeError.new(""), TypeError.new("a\nb"), IOError.new(:a), Own.new, Told.new].each do |e|
  p [e.message, e.to_s, e.inspect, e.detailed_message]
end
e = RuntimeError.exception("a")
p e.exception.equal?(e), e.exception(e).equal?(e), e.exception("b"), e
p e == RuntimeError.new("a"), e == TypeError.new("a"), e == e.dup, e == 1, e == (raise "a" rescue $!)
try { RuntimeError.new(1, 2) }
