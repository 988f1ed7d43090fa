# A frame and its proc see each other's writes.
def go
  x = 1
  f = -> { x *= 2 }
  x += 1
  p f.(), x
  p x + f.() + x
end
go
