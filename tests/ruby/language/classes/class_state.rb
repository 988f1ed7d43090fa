# Classes and core objects have their own instance variables.
class A; @n = 1; class << self; attr_accessor :n; end; end
class B < A; end
p A.n, B.n
["s", [], {}, proc {}].each { |o| o.instance_variable_set(:@t, 1); p o.instance_variable_get(:@t) }
