# A call takes hundreds of splatted arguments.
def go(a, *b, c) = [a, b.size, c]
p go(*(1..600).to_a), proc { |a, b| b }.call(*(1..600).to_a)
