# When asks each pattern with ===.
def kind(v)
  case v
  when 1, 2 then :small
  when 3..9 then :range
  when String, nil then :other
  when *[:a, :b] then :listed
  when ->(x) { x == [] } then :lambda
  end
end
p [1, 2.0, 4.5, "s", nil, :b, [], 10].map { kind(it) }
