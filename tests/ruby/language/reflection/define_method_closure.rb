# Defined methods close over variables and take the receiver as self.
class C
  calls = 0
  [:a, :b].each { |name| define_method(name) { [name, calls += 1, self.class, __method__] } }
end
p C.new.a, C.new.b
