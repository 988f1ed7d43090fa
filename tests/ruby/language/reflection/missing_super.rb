# Method_missing can decline, and sees private calls.
require_relative "../lib/attempt"

class C
  def method_missing(name, *) = name == :hidden ? :caught : super
  def respond_to_missing?(name, all) = name == :ghost
  def bare = unknown
  private def hidden = 1
end
p C.new.hidden, C.new.respond_to?(:ghost)
attempt { C.new.other }
attempt { C.new.bare }
