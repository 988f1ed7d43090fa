# Private methods take no receiver but self.
require_relative "../lib/attempt"

class C
  def go = [hidden, self.hidden]
  def alias_of_self = (me = self; me.hidden)
  private
  def hidden = 1
end
p C.new.go, C.new.send(:hidden), C.new.respond_to?(:hidden), C.new.respond_to?(:hidden, true)
attempt { C.new.alias_of_self }
