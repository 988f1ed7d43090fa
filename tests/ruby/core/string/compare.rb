# Equality, order and hashing of strings.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p "a" == "a", "a" == :a, "a" != "b", "a" === "a", "a".eql?("a"), "a".eql?(1), "a".equal?("a")
p "a" <=> "b", "b" <=> "a", "a" <=> "a", "a" <=> "ab", "é" <=> "z", "a" <=> 1, "a" < "b", "b".between?("a", "c")
p "ab".hash == ("a" + "b").hash, "ab".hash == "ba".hash
class Key < String; end
p({ "k" => 1 }[Key.new("k")])
class Agreeable; def to_str = "b"; def ==(_) = true; end
class Greatest; def <=>(_) = 5; end
p "a" == Agreeable.new, "a" <=> Agreeable.new, "a" <=> Greatest.new
p "aB".casecmp("Ab"), "a".casecmp("B"), "_".casecmp("A"), "a".casecmp(1), "É".casecmp("é"), "É".casecmp?("é"), "ß".casecmp?("SS")
try { "a" < 1 }
