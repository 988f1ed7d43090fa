# One lookup serves several singleton classes.
objects = [Object.new, Object.new]
objects.each_with_index do |o, i|
  $i = i
  class << o; X = $i; def x = X; end
end
p objects.map(&:x)
