# Yield and super are defined when they have a target.
class A; def a = 1; end
class B < A; def a = [defined?(super), proc { defined?(super) }.call]; def b = defined?(super); end
def y = [defined?(yield), proc { defined?(yield) }.call]
p B.new.a, B.new.b, y, y {}
