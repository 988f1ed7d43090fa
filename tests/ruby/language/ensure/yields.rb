# An ensure clause may yield to a block that breaks.
require_relative "../lib/attempt"

def go = begin; raise "lost"; ensure; yield; end
p go { break :broke }, $!
attempt { go {} }
