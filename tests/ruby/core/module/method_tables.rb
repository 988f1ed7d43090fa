# Listing, aliasing and removing methods.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class B
  def a = :b
  def z = 0
end
class C < B
  def a = :c
  protected def b = 1
  private def c = 2
  p alias_method(:d, :a)
end
p C.instance_methods(false).sort, C.public_instance_methods(false).sort
p C.private_instance_methods(false), C.protected_instance_methods(false)
p %i[a b c z].map { |name| [C.method_defined?(name), C.method_defined?(name, false), C.private_method_defined?(name)] }
p C.remove_method(:a), C.new.a, C.new.d, C.undef_method(:z), C.instance_methods.include?(:z)
try { C.new.z }
try { C.remove_method(:a) }
try { C.undef_method(:none) }
try { C.freeze.remove_method(:d) }
