# A block from an earlier run of the same call is an orphan.
require_relative "../lib/attempt"

def hold(&b) = ($first ||= b; $first.equal?(b) ? :kept : $first.call)
2.times { attempt { hold { break :broke } } }
