# Error classes define their own constructors and messages.
require_relative "../lib/attempt"

class Coded < StandardError; def initialize(code = 7) = super("code #{code}"); end
class Loud < StandardError; def to_s = "LOUD"; end
class Maker; def exception(*) = Coded.new(1); end
attempt { raise Coded }
attempt { raise Coded, 9 }
attempt { raise Loud }
attempt { raise Maker.new }
