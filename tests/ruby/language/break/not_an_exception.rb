# Rescue does not see a break.
def go
  yield
rescue Exception
  p :rescued
else
  p :else
end
p go { break 1 }, go { 2 }
