# Constants take operator assignment.
require_relative "../lib/attempt"

module M; end
A ||= 1
A ||= 2
M::B ||= 3
p(M)::B += 1
::C ||= 5
A &&= 6
p A, M::B, C
attempt { M::None += 1 }
