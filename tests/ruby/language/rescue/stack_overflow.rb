# Runaway recursion can be rescued, repeatedly.
require_relative "../lib/attempt"

def down = down + 1
attempt { down }
attempt { down }
