# What a method can learn about its call.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

def given = block_given?
def nested = [1].map { block_given? }
p given, given {}, given(&:x), given(&nil), nested, nested {}, block_given?
def name = __method__
def inner = [1].map { __method__ }
alias other name
p name, other, inner, __method__
class Object; define_method(:defined) { __method__ }; end
p defined
def a(*all) = caller(*all)
def b(*all) = a(*all)
p b, b(0), b(1, 1), b(3), b(4), b(0..1)
try { b(-1) }
p __dir__.end_with?("/kernel")
