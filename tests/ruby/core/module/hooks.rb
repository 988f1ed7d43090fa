# Hooks run in order, and can call super.
module A
  def self.included(base) = (super; p [:included, self, base])
  def self.extended(base) = (super; p [:extended, base])
end
module B
  def self.append_features(base) = (p base.include?(self); super)
  def self.included(base) = p(base.include?(self))
end
class C
  def self.inherited(child) = (super; p [:inherited, child.name])
  def self.method_added(name) = (super; p [:added, name])
  def self.method_removed(name) = p([:removed, name])
  def self.method_undefined(name) = p([:undefined, name])
  include A, B
  extend A
  attr_accessor :a
  remove_method :a
  undef_method :a=
end
class D < C; end
Class.new(C) { p :body }
