# Loop ends quietly on StopIteration.
require_relative "../lib/attempt"

class Done < StopIteration; end
p loop { raise StopIteration }, loop { raise Done }, $!
attempt { loop { raise IndexError } }
