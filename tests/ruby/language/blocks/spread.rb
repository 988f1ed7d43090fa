# A lone array spreads over several parameters, but not over one.
def pair = yield([1, 2])
p pair { |a| a }, pair { |a,| a }, pair { |a, b, c| [a, b, c] }
p pair { |*a| a }, pair { |a, *b| [a, b] }, pair { |*a, b| [a, b] }
