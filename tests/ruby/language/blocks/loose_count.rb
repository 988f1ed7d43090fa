# Blocks pad and drop arguments.
def give(*a) = yield(*a)
6.times { |n| p give(*(1..n).to_a) { |a, b = :b, c, d| [a, b, c, d] } }
p give(1, 2) { |a| a }, give { |a| a }, give(1) { |a, *b, c| [a, b, c] }
