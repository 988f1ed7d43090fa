# Variables are reached through many levels.
f = ->(a) { ->(b) { ->(c) { ->(d) { [a += 1, b += 1, c += 1, d] } } } }
g = f.(0).(10)
p g.(20).(30), g.(40).(50)
