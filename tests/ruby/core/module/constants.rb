# Reflecting on constants.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

module M
  X = 1
  class B; Y = 2; end
  class C < B; Z = 3; p Module.nesting; end
end
p M.constants.sort, M::C.constants.sort, M::C.constants(false)
p M.const_get(:X), M.const_get("C::Y"), M.const_get(:String), M.const_get("::M")
p M::C.const_defined?(:Y), M::C.const_defined?(:Y, false), M.const_defined?("No::X")
p M.const_set(:D, Class.new), M.send(:remove_const, :X)
try { M::X }
try { M::C.const_get(:Y, false) }
try { M.const_get(:x) }
try { M.const_get("C::Z::A") }
try { M.const_set("a", 1) }
try { M.send(:remove_const, :X) }
def M.const_missing(name) = name == :Q ? 9 : super
p M::Q, M.const_get(:Q)
try { M::R }
