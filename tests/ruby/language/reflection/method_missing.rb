# Method_missing gets the name, arguments and block.
class C; def method_missing(name, *a, **k, &b) = p([name, a, k, b&.call]); end
c = C.new
c.foo(1, k: 2) { 3 }
c.v = 1
c[1]
c + 2
c.send(:bar)
[c].each(&:baz)
