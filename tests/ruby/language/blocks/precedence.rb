# Braces bind to the nearest call and do to the farthest.
def a(x = nil) = p([:a, block_given?])
def b = p([:b, block_given?])
a b { }
a b do end
