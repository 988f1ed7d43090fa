# An alias keeps the old body.
require_relative "../lib/attempt"

class C; def a = 1; alias b a; alias_method :c, :a; def a = b + 10; alias :"x#{1}" a; end
p C.new.a, C.new.b, C.new.c, C.new.x1
attempt { class C; alias d none; end }
