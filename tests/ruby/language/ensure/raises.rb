# An error in ensure replaces a jump or an error.
require_relative "../lib/attempt"

def a = begin; return 1; ensure; raise "second"; end
attempt { a }
begin
  begin; raise "first"; ensure; raise "second"; end
rescue => e
  p e, e.cause
end
