# New, send and call pass keywords on.
require_relative "../lib/attempt"

class C
  attr_reader :got
  def initialize(a = nil, k: 0) = @got = [a, k]
end
p C.new(k: 1).got, C.new({ k: 1 }).got, C.send(:new, 1, k: 2).got, :new.to_proc.call(C, 3).got
attempt { Object.new(1) }
