# Throw unwinds to the matching catch.
require_relative "../lib/attempt"

p catch(:a) { catch(:b) { begin; throw :a, 1; rescue Exception; p :no; ensure; p :ensure; end }; :no }
p catch { |tag| throw tag }, catch(:a) { [catch(:a) { throw :a, 2 }] }
attempt { throw :nobody }
attempt { catch("s") { throw "s" } }
