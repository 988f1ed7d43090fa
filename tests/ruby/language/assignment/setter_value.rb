# An assignment's value is its right side, whatever the setter returns.
class C; def v=(x); :ignored; end; def []=(*a); p a; :ignored; end; end
c = C.new
p (c.v = 1), (c[1, 2] = 3), (c[*[4]] = 5, 6), c.send(:v=, 1)
