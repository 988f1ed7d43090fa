# What blocks get when `each` yields no value or several.
class Several
  include Enumerable
  def each
    yield 1, 2
    yield [3, 4]
    yield
    yield 5
  end
end
e = Several.new
p e.to_a, e.first, e.first(3), e.include?([1, 2]), e.count([3, 4]), e.find_index([1, 2]), e.tally
%i[map flat_map filter_map select reject find find_index count all? any? none? one? take_while drop_while partition group_by
   sort_by min_by uniq sum each_entry reverse_each each_with_index].each do |name|
  seen = []
  e.send(name) { |first| seen << first; 1 }
  p [name, seen]
end
