# Variables survive a frame that an exception removed.
def go
  s = "before"
  $f = -> { s }
  raise "out"
ensure
  s += " after"
end
go rescue p $!
GC.start
p $f.call
