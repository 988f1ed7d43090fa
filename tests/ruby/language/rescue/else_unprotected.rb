# Errors in else and rescue escape the same begin.
require_relative "../lib/attempt"

attempt { begin; 1; rescue; :no; else; raise "else"; end }
attempt { begin; raise "a"; rescue RuntimeError; raise TypeError; rescue TypeError; :no; end }
