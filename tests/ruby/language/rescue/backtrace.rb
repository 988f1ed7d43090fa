# A backtrace names lines and methods.
class C; def go = raise("x"); end
def outer = C.new.go
p RuntimeError.new.backtrace
begin; outer; rescue => e; puts e.backtrace; end
