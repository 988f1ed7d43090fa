# Attribute and core methods check their argument counts.
require_relative "../lib/attempt"

class C; attr_accessor :v; end
attempt { C.new.v(1) }
attempt { C.new.send(:v=) }
attempt { [].size(1) }
attempt { 1.send(:+) }
