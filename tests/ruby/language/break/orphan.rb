# Break fails once the call that took the block has returned.
require_relative "../lib/attempt"

def take(&b) = b
attempt { proc { break }.call }
attempt { take { break }.call }
attempt { [1].each(&take { break }) }
