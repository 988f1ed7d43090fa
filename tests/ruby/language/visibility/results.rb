# Visibility methods return their arguments and check names.
require_relative "../lib/attempt"

class C
  def a = 1
  def b = 2
  p private(:a), public(:a, :b), private([:a, :b]), public
  attempt { private :none }
end
