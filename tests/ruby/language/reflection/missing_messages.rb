# Errors describe the receiver.
require_relative "../lib/attempt"

[nil, true, 1, "s", String, Kernel, self].each { |o| attempt { o.nope } }
attempt { nope }
attempt { nope() }
