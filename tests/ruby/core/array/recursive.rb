# Arrays and hashes that contain themselves.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

a, b = [1], [1]
a << a
b << b
p a, [a, a], a == b, a.eql?(b), a <=> b, a.hash == b.hash, a.flatten(1).size
try { a.join }
try { a.flatten }
try { [[[0, [[a]]]]].flatten }
shared = [1]
p [shared, [shared, [shared]]].flatten, [shared, shared].join
h, g = {}, {}
h[:self] = [h]
g[:self] = [g]
p h, h == g, h.eql?(g), h.hash == g.hash
