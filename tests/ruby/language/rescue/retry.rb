# Retry restarts the body, and ensure runs once.
def go(n = p(0))
  p $!
  raise "again" if (n += 1) < 3
  n
rescue
  retry
ensure
  p :ensure
end
p go
