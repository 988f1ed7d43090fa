# An ensure clause that raises is not covered by its own handlers.
require_relative "../lib/attempt"

def go
  return 1
rescue
  p :wrong
ensure
  p :once
  raise "out"
end
attempt { go }
