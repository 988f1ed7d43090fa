# A return in ensure replaces a return or an error.
def a = begin; return 1; ensure; return 2; end
def b = begin; raise "lost"; ensure; return 3; end
p a, b, $!
