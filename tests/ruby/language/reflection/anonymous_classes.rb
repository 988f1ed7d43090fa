# Class.new and Module.new evaluate their blocks as bodies.
m = Module.new { def a = 1 }
base = Class.new { include m; def self.kind = :base }
c = Class.new(base) { |k| p k == self; def a = super + 1 }
p c.new.a, c.kind, c.superclass == base
