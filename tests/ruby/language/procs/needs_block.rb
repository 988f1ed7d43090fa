# Procs cannot be made without a block.
require_relative "../lib/attempt"

attempt { Proc.new }
attempt { proc }
attempt { lambda }
attempt { lambda(&proc {}) }
