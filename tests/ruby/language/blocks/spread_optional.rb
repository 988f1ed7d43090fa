# Optional and keyword parameters change whether an array spreads.
def pair = yield([1, 2])
p pair { |a = 5| a }, pair { |a = 5, b = 6| [a, b] }, pair { |a = 5, *b| [a, b] }
p pair { |a, k: 1| [a, k] }, pair { |a, **k| [a, k] }, pair { |a, &b| a }, pair { |a, b, k: 3| [a, b, k] }
