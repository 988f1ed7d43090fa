# Jumps that stay inside an ensure clause leave the pending one alone.
def other = [1].each { return :other }
def go
  [1].each { return :pending }
ensure
  p other, [1].each { break :inner }, (raise "x" rescue :rescued), catch(:t) { throw :t, 1 }
end
p go
