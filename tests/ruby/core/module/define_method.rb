# Methods made from blocks behave as lambdas.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class B
  def greet(name) = "hello #{name}"
end
class C < B
  count = 0
  p define_method(:tick) { |by = 1| count += by }
  define_method("early") { return 1; 2 }
  define_method(:pair, proc { |a, b| [self.class, a, b] })
  define_method(:greet) { |name| super(name) + "!" }
  define_method(:given) { |key: 0, &block| block.call(key) }
end
c = C.new
p c.tick, c.tick(2), c.early, c.pair(1, 2), c.greet("you"), c.given(key: 2) { it + 1 }
try { c.pair([1, 2]) }
try { C.define_method(:x) }
try { C.define_method(:x, 1) }
