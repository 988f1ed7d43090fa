# A method defined by method_missing takes over.
class C
  def method_missing(name) = (self.class.define_method(name) { :defined }; :missing)
end
p Array.new(3) { C.new.go }
