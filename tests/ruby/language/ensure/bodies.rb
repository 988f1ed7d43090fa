# Classes, blocks and lambdas take rescue and ensure.
class C
  raise "class"
rescue
  p $!
ensure
  p self
end
p(-> do raise "l"; rescue; 1; ensure; p 2 end.call)
