# Send takes symbols and strings.
require_relative "../lib/attempt"

p 1.send("+", 2), 1.__send__(:send, :-, 1), [1].send(:map) { it + 1 }
attempt { 1.send }
attempt { 1.send(2) }
