# Missing and unknown keywords are named.
require_relative "../lib/attempt"

def go(a:, b:) = 0
attempt { go }
attempt { go(a: 1, z: 1) }
attempt { go(a: 1, b: 2, z: 3) }
attempt { go(a: 1, b: 2, y: 3, "z" => 4) }
attempt { go({ a: 1, b: 2 }) }
