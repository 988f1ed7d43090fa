# A def inside a method is public, and one inside a block follows the section.
class C
  private
  def outer = (def inner = 1)
  [1].each { def in_block = 2 }
end
p C.new.send(:outer), C.new.inner, C.new.respond_to?(:in_block)
