# An aliased method calls super by its original name.
class A; def go = :go; def run = :run; end
class B < A; def go = [super, __method__]; alias run go; end
class C < B; alias walk go; end
p B.new.run, C.new.walk
