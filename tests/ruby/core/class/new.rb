# Making classes and instances.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

c = Class.new { def initialize(a, k: 0) = @a = yield(a + k); attr_reader :a }
p c.name, c.superclass, c.new(1, k: 2) { it * 2 }.a, c.allocate.a
D = Class.new(c)
p D, D.superclass == c, BasicObject.superclass, D.class, Class.class
try { Class.new(1) }
try { Class.new(Class) }
try { Class.new(D.singleton_class) }
try { D.singleton_class.new }
try { Object.new(1) }
try { Integer.new }
try { NilClass.new }
try { Integer.allocate }
