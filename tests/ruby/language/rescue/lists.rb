# Class lists are splatted and evaluated only when needed.
require_relative "../lib/attempt"

kinds = [TypeError, IndexError]
begin; raise IndexError; rescue ArgumentError, *kinds => e; p e; end
begin; 1; rescue p(:never); end
begin; raise "a"; rescue p(RuntimeError), p(:never); end
attempt { begin; raise "b"; rescue *[]; end }
