# Super works in defaults, rescue and ensure, and reaches private methods.
class A; private def go(x = 0) = p(x); end
class B < A
  def go(x = super(1))
    raise "e"
  rescue
    x += 1
    super
  ensure
    super(9)
  end
end
B.new.go
