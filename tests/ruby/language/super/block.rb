# Super passes the block unless told otherwise.
class A; def go = block_given? ? yield : :none; end
class B < A; def go = [super, super(), super(&nil), super { :own }]; end
p B.new.go { :given }, B.new.go
