# Singleton methods belong to one object and are not copied by dup.
require_relative "../lib/attempt"

a = "a"
def a.size = 99
class << a; def extra = size + 1; end
p a.size, a.extra, a.dup.size, a.class
attempt { n = 1; def n.x = 1 }
