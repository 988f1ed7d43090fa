# send, respond_to? and method_missing.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

class Ghost
  def open(a, b: 2) = [a, b, block_given?]
  private def hidden = :hidden
  def method_missing(name, *all) = name == :boo ? all : super
  def respond_to_missing?(name, all) = name == :boo || super
end
g = Ghost.new
p g.send(:open, 1, b: 3) {}, g.__send__("hidden"), g.public_send(:boo, 1), g.send(:send, :hidden)
p %i[open hidden boo none].map { [g.respond_to?(_1), g.respond_to?(_1, true)] }
try { g.public_send(:hidden) }
try { g.none }
try { g.send }
try { g.send(1) }
try { g.respond_to?(1) }
try { BasicObject.new.inspect }
try { Object.new.send(:method_missing) }
