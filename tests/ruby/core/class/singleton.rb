# Singleton classes.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class B; end
class C < B; end
p C.singleton_class, C.singleton_class.superclass, C.singleton_class.name
p C.singleton_class?, C.singleton_class.singleton_class?, C.singleton_class.attached_object
try { C.attached_object }
class << C
  attr_accessor :setting
end
C.setting = 1
p C.setting, Class.new(C).setting
