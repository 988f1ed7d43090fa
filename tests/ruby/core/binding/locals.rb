# Reading and writing locals through a binding.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message.split("0x").first}"
end

def make(a)
  b = 2
  [binding, -> { [a, b] }]
end
scope, reader = make(1)
p scope.local_variables, scope.local_variable_get(:a), scope.local_variable_set("b", 3), reader.call, scope.receiver
p scope.local_variable_defined?(:c), scope.local_variable_set(:c, 4), scope.local_variable_get(:c), scope.local_variables
copy = scope.dup
copy.local_variable_set(:c, 5)
copy.local_variable_set(:d, 6)
p scope.local_variable_get(:c), scope.local_variable_defined?(:d), reader.binding.local_variable_get(:b)
begin
  scope.local_variable_get(:none)
rescue NameError => e
  p e.name, e.receiver.equal?(scope)
end
try { scope.local_variable_set(:$a, 1) }
try { scope.local_variable_get(:A) }
try { Binding.new }
