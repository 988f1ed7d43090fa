# The modifier catches standard errors only.
require_relative "../lib/attempt"

a = raise("x") rescue 1
a += raise("x") rescue 2
b, c = raise("x") rescue [3, 4]
p a, b, c
attempt { raise Exception, "deep" rescue 5 }
