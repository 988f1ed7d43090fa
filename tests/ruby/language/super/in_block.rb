# Super in a block uses the method's parameters, even after it returns.
class A; def go(x) = [x, yield]; end
class B < A; def go(x) = proc { |y| x += y; super }; end
f = B.new.go(1) { :block }
p f.call(1), f.call(10)
