# Raise takes classes, instances and messages.
require_relative "../lib/attempt"

attempt { raise TypeError }
attempt { raise TypeError, "m" }
attempt { raise TypeError.new("old"), "new" }
attempt { raise 1 }
attempt { raise String }
