# Super works in singleton methods.
class A; def self.go = [self]; def go = 1; end
class B < A; def self.go = super << :b; def self.new = super.freeze; end
o = A.new
def o.go = super + 1
p B.go, B.new.frozen?, o.go
