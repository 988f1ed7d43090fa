# Evaluating blocks as module bodies.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

class C; end
p C.class_eval { |c| def a = 1; [self, c] }, C.new.a
p C.class_exec(1, k: 2) { |a, k:| define_method(:b) { a + k } }, C.new.b
m = Module.new { def c = 3 }
p m.name, Object.new.extend(m).c
Named = m
p m.name, m, m.class
class Tagged < Module
  def initialize(tag) = define_method(:tag) { tag }
end
p Object.new.extend(Tagged.new(:t)).tag
try { C.class_eval }
