# A bare raise raises the same object again.
require_relative "../lib/attempt"

first = nil
begin
  begin; raise "a"; rescue => first; raise; end
rescue => e
  p e.equal?(first), e.cause
end
attempt { raise }
