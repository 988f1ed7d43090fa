# The current error is restored after each rescue clause.
def peek = $!
begin
  raise "outer"
rescue
  begin; raise "inner"; rescue; p peek; end
  p peek, [1].map { $! }
end
p $!
