# Making and copying strings.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

class Name < String; end
class Textual; def to_str = "text"; end
p String.new, String.new("a"), String.new("a", capacity: 9), String.new(capacity: 9), String.new(Textual.new)
name = Name.new("ab")
p name, name.class, name.to_s.class, name.upcase.class, name.dup.class, (name + "c").class, name[0, 2].class
p String.try_convert(1), String.try_convert(Textual.new)
a = +"shared"
b = a.dup
c = "".dup.replace(a)
a << "!"
b.setbyte(0, 83)
c.chop!
p a, b, c, c.clear, a.to_s.equal?(a), (+a).equal?(a), (-a).frozen?, a.frozen?, (+(-a)).frozen?
try { String.new(1) }
try { String.new("a", "b") }
try { a.replace(nil) }
