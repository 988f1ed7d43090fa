# Comparing modules and listing their ancestors.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

module A; end
module B; include A; end
class C; include B; end
class D < C; end
p D.ancestors.take(4), B.ancestors, D.included_modules.take(2)
p D.include?(A), A.include?(A), B.include?(A), A === D.new, D === C.new
p [D < C, C < D, C < C, C <= C, A > D, A >= B, D < String]
p [D <=> C, C <=> D, C <=> C, C <=> String, C <=> 1]
try { C < 1 }
try { C.include?(String) }
try { C.include(1) }
try { C.include }
try { A.include(B) }
