# Singleton methods and extend.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

module A; def a = :a; def self.extended(_) = puts("extended A"); end
module B; def a = :b; def self.extended(_) = puts("extended B"); end
o = Object.new
p o.extend(A, B).a, o.is_a?(B), o.singleton_class.ancestors[1, 2], o.class
p o.define_singleton_method(:b) { |x| [x, a] }, o.b(1), o.define_singleton_method("c", -> { 3 }), o.c
p o.singleton_methods.sort, o.singleton_methods(false).sort, (o.methods - Object.new.methods).sort
class Parent; def self.x; end; def y; end; private def z; end; end
class Child < Parent; def self.w; end; end
p Child.singleton_methods.sort, Child.singleton_methods(false), Parent.new.public_methods(false), Parent.new.private_methods(false)
try { o.extend(String) }
try { o.extend }
try { 1.singleton_class }
p nil.singleton_class
