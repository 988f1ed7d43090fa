# A module that appears twice in the ancestors runs twice.
module M; def go = [:m] + (defined?(super) ? super : []); end
class A; end
class B < A; include M; end
class A; include M; end
p B.new.go, B.ancestors.first(4)
