# Return picks the right activation.
def go(n, f = nil)
  f ||= proc { return :from_two } if n == 2
  p [n, n == 0 ? f.call : go(n - 1, f)]
end
go(4)
