# Next in the middle of an expression leaves no operands behind.
i = 0
p [:a, while (i += 1) < 5000 do [1, 2, (next if i > 0)] end, i]
p [1, 2].map { |x| 10 + (x == 1 ? (next 0) : x) }
