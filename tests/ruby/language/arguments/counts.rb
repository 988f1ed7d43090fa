# Errors give the expected number of arguments.
require_relative "../lib/attempt"

def a(x) = 0
def b(x, y = 1) = 0
def c(x, *y, z) = 0
def d(x, k:) = 0
attempt { a }
attempt { b(1, 2, 3) }
attempt { c(1) }
attempt { d }
