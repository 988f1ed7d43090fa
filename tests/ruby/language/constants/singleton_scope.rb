# A singleton class body sees the constants around it and keeps its own apart.
require_relative "../lib/attempt"

class A
  X = 1
  class << self; Y = 2; def go = [X, Y]; end
end
class B < A
  class << self; def inherited_y = Y; end
end
p B.go, B.inherited_y
attempt { A::Y }
