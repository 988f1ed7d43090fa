# The receiver is evaluated, but the call is not made.
def noisy = p(:ran)
def broken = raise("x")
p defined?(noisy), defined?(noisy.size), defined?(noisy.nope), defined?(broken.size), defined?(noisy(nope)), $!
