# Next gives the block's value.
p [1, 2].map { |x| next if x == 1; x }, proc { next 1, 2 }.call, proc { next *[] }.call, -> { next 3; 4 }.call
