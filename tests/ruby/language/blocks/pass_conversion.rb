# An ampersand converts with to_proc.
require_relative "../lib/attempt"

def go = yield(3)
class Double; def to_proc = proc { |x| x * 2 }; end
class Wrong; def to_proc = 1; end
p go(&Double.new), go(&:to_s)
attempt { go(&1) }
attempt { go(&Wrong.new) }
