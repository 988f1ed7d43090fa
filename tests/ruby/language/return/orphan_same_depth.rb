# A new frame of the same method does not adopt an orphan.
require_relative "../lib/attempt"

def go(f) = f ? f.call : proc { return :wrong }
attempt { go(go(nil)) }
attempt { go(nil).call }
