# Capturing one block keeps the whole chain of blocks it yields to.
def a = proc { yield + "a" }
def b = a { yield + "b" }
def c(s) = b { yield + s }
f = c("c") { "d" }
GC.start
p f.call
