# Symbol procs call a public method on their first argument.
require_relative "../lib/attempt"

class Safe; private def hidden = 1; end
p :+.to_proc.call(1, 2), :size.to_proc.lambda?, :size.to_proc.arity, :map.to_proc.call([1]) { |x| -x }
attempt { :size.to_proc.call }
attempt { [Safe.new].map(&:hidden) }
