# Objects of one class may set variables in any order.
class C
  def fill(names) = names.each_with_index { |n, i| instance_variable_set(n, i) }
  def read = [@a, @b, @j]
end
[%w[@a @b], %w[@b @a], [], %w[@c @d @e @f @g @h @i @j @a]].each { |n| c = C.new; c.fill(n); p c.read }
