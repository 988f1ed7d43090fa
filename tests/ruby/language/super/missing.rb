# Super without a target raises or reaches method_missing.
require_relative "../lib/attempt"

class A; def go = super; end
class B < A; def method_missing(name) = [:missing, name]; end
attempt { A.new.go }
p B.new.go
