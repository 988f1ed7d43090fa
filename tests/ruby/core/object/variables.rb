# Instance variables by name.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

o = Object.new
p o.instance_variable_get(:@a), o.instance_variable_defined?(:@a), o.instance_variable_set("@a", 1)
%i[@b @c @d @e].each_with_index { |name, i| o.instance_variable_set(name, i) }
p o.instance_variables, o.remove_instance_variable(:@b), o.instance_variables.map { [_1, o.instance_variable_get(_1)] }
%i[@a @c @d].each { o.remove_instance_variable(_1) }
p o.instance_variables, o.instance_variable_get(:@e)
["a", "@", "@@a", "@1", "@a b", "#message", 1].each { |name| try { o.instance_variable_get(name) } }
try { 1.instance_variable_set(:@a, 1) }
try { "a".freeze.instance_variable_set(:@a, 1) }
p 1.instance_variables, RuntimeError.new("a").instance_variables
