# Blocks, including those that change the array or leave early.
a = [1, 2, 3]
p a.each { |n| a << 9 if n == 1 }, a.each_index { |i| print i }, a.reverse_each { |n| print n; a.pop(2) }
p [1, 2].map { |n| n * 2 }, [[1, 2]].map { |x, y| x + y }, [1, 2].map!(&:to_s), [1, 2, 3].select(&:odd?), [1, 2, 3].reject(&:odd?)
p [1, 2].select! { true }, [1, 2].select!(&:odd?), [1, 2].reject! { false }, [1, 2].reject!(&:odd?), [1, 2].keep_if { true }, [1, 2].delete_if { true }
a = [1, 2, 3, 4, 5]
a.delete_if { |n| break if n == 4; n.odd? }
p a, a.each_with_index { |n, i| print n * i }, a.find(&:odd?), a.find { false }
p a.inject { |x, y| x - y }, a.inject(1) { |x, y| x * y }, a.inject(:+), a.inject(2, :*), [].inject { 1 }, [].inject(:+)
p [].all?, [1, nil].all?, [1, 2].all?(Integer), [nil].any?, a.any? { |n| n > 4 }, a.any?(3..4), a.none?, a.one?(&:odd?)
p [1, 2].cycle(2) { |n| print n }, [].cycle { }, [1].cycle { break :out }
