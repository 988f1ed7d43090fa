# Indexes are evaluated once.
class C; def [](*i) = (p [:get, i]; @v); def []=(*a); p [:set, a]; @v = a.last; end; end
c = C.new
p (c[p(1), p(2)] ||= 3), (c[*p([4, 5])] += 1), (c[] &&= 9), (c[0] ||= p(:never))
