# Attribute methods and their visibility.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class C
  p attr_accessor(:a, "b"), attr_reader(:c), attr_writer(:d)
  private
  attr_reader :hidden
  define_method(:also_hidden) { 1 }
end
C.attr_reader :shown
c = C.new
p c.a, (c.a = 1), c.a, c.shown
try { c.hidden }
try { c.also_hidden }
try { c.a(1) }
try { C.attr_reader "a?" }
try { C.attr_reader 1 }
