# Each kind of expression has its word.
a = @b = $c = nil
p defined?(a), defined?(@b), defined?($c), defined?(String), defined?(puts), defined?(self), defined?(nil), defined?(true)
p defined?(1), defined?("s"), defined?(-> {}), defined?(z), defined?(@z), defined?($z), defined?(Z)
