# Rescue asks modules with ===, and refuses other objects.
require_relative "../lib/attempt"

module Short; def self.===(e) = e.message.size < 3; end
begin; raise "ab"; rescue Short; p :short; end
attempt { begin; raise "long"; rescue Short; end }
attempt { begin; raise "x"; rescue 1; end }
