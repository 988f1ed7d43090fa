# Redo runs ensure and leaves rescue clauses.
n = 0
[1].each do
  p $!
  raise "e" if (n += 1) < 3
rescue
  redo
ensure
  p n
end
