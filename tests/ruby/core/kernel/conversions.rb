# Array(), String() and Hash().
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

p Array(nil), Array(1), Array([1]), Array(1..3), Array({a: 1}), Array("a")
class Ary; def to_ary = [1]; def to_a = [2]; end
class A; def to_ary = nil; def to_a = [2]; end
class Bad; def to_a = 1; def to_s = 1; end
class Str; def to_str = "str"; def to_s = "s"; end
p Array(Ary.new), Array(A.new), String(Str.new), String(nil), String(1), String(:a)
try { Array(Bad.new) }
try { String(Bad.new) }
try { String(BasicObject.new) }
p Hash(nil), Hash([]), Hash(a: 1), Kernel.Array(1)
try { Hash(1) }
