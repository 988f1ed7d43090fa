# Equality, order, hashes and searches.
p [1, [2]] == [1.0, [2]], [1] == [1, 2], [1] == 1, [1] != [2], [1].eql?([1]), [1].eql?([1.0])
p [1, 2] <=> [1, 3], [1, 2] <=> [1], [] <=> [], [1] <=> ["a"], [1] <=> 1, ["b"] <=> ["a", 1]
p [1, "a", [2.5]].hash == [1, "a", [2.5]].hash, [1, 2].hash == [2, 1].hash, {[1, 2] => :found}[[1, 2]]
a = [1, 2, 3, 2]
p a.include?(2.0), a.include?(9), a.index(2), a.rindex(2), a.index(9), a.index { |n| n > 2 }, a.rindex { |n| n < 2 }, a.index { false }
p a.count, a.count(2), a.count(&:odd?), [[1, 2], 3, [4, 5]].assoc(4), [[1, 2]].rassoc(2), [nil].index(nil)
p [1, 3, 5].bsearch { |n| n >= 2 }, [1, 3, 5].bsearch { |n| 5 <=> n }, [1, 3].bsearch { false }
