# Yield spreads splats and passes keywords.
def give(a) = yield(*a)
p give([[1, 2]]) { |a, b| [a, b] }, give([]) { |*a| a }, give(nil) { |*a| a }, give([[]]) { |*a| a }
def named = yield(1, k: 2)
p named { |a, k:| [a, k] }, named { |a, b| b }
