# Definitions start with no outer variables.
x = 1
def m = defined?(x)
class C; p defined?(x); end
Class.new { p x }
p m
if false then never = 1 end
p never
