# Private setters work on self in every form of assignment.
require_relative "../lib/attempt"

class C
  def go = (self.v = 1; self.v += 1; self.v ||= 0; self.v, = v + 1; v)
  private
  attr_accessor :v
end
p C.new.go
attempt { C.new.v = 1 }
