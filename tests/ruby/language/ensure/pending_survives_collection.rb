# A pending value or error survives a collection in ensure.
require_relative "../lib/attempt"

def a = begin; [1].each { return "a" * 3 }; ensure; GC.start; end
def b = begin; raise "b" * 3; ensure; GC.start; end
p a
attempt { b }
