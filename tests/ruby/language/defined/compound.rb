# Compound expressions, paths and operators.
p defined?(z && z), defined?(if z then 1 end), defined?([1, z]), defined?([1]), defined?(1 + 1), defined?(1 != z)
p defined?(Math::PI), defined?(Math::Z), defined?(Z::PI), defined?(::Object), defined?(Math::String)
