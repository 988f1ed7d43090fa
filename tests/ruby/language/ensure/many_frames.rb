# Every frame's ensure runs during a long return.
def down(n, &b)
  n == 0 ? yield : [n].each { down(n - 1, &b) }
ensure
  p n
end
def go = down(3) { return "value" }
p go
