# Structs are enumerable.
s = Struct.new(:a, :b).new(1, 2)
p s.each { |value| p value }, s.each_pair { |name, value| p [name, value] }
s.each_pair { |pair| p pair }
p s.map { it * 2 }, s.select(&:even?), s.sum, s.to_h { |name, value| [name.to_s, value] }
a, b = *s
p a, b
