# Range literals, open and closed.
require_relative "../lib/attempt"

n = 3
p 1..n, 1...n, (1..), (..1), "a".."c", (1...n).to_a, (n..1).to_a, (1..n).frozen?
attempt { 1.."a" }
