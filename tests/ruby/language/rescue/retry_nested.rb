# Retry belongs to the nearest rescue and runs the ensure clauses it crosses.
n = 0
begin
  p :outer
  raise "a" if n < 2
rescue
  begin; p :inner; raise "b" if (n += 1) < 2; rescue; retry; end
  begin; retry; ensure; p :crossed; end
end
