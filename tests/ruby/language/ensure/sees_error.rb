# Ensure sees the error in flight, and none for a jump.
begin
  begin; raise "a"; ensure; p $!; end
rescue
end
[1].each { begin; break; ensure; p $!; end }
begin; raise "b"; rescue; ensure; p $!; end
