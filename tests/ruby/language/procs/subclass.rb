# A subclass of Proc has its own state.
class Named < Proc
  attr_reader :label
  def initialize(label) = @label = label
end
f = Named.new(:x) { |a| a + 1 }
p f.class, f.label, f.call(1), [1].map(&f)
