# Numbered parameters behave like the parameter list they imply.
[[1, 2]].each { p _1 }
[[1, 2]].each { p [_1, _2] }
[[1, 2]].each { p _2 }
p proc { _3 }.arity, lambda { _1 }.arity
