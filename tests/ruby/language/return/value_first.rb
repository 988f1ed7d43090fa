# The value is computed before ensure runs.
def go
  x = 1
  return x
ensure
  p x = 2
end
p go
