# A callee captures a block while several frames are using its variables.
def keep(&b) = $kept = b
def go
  a = 1
  [10, 20].each { |b| [100].each { |c| keep { [a += 1, b, c] }; c += 1 }; b += 1; a += 1 }
  p $kept.call, a
end
go
p $kept.call
