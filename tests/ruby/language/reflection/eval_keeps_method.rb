# Yield and return inside instance_eval belong to the enclosing method.
require_relative "../lib/attempt"

def go = 1.instance_eval { return [self, yield, __method__] }
p go { self }
attempt { 1.instance_eval(&-> { 0 }) }
p 1.instance_exec(&-> { self })
