# Interpolation converts with to_s.
class C; def to_s = "c"; end
@a = $b = 1
p "#{C.new}#{nil}#{}#{[1, "s"]}#{:s}#{1; 2}#@a#$b#{"#{"deep"}"}"
