# Array literals, words and splats.
a = [1, 2]
p [*a, 0, *a, *nil], [*a].equal?(a), [1, k: 2], %w[a b\ c], %W[a#{1} b], [[], [nil],]
a << a
p a
