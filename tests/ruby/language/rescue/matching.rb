# The first matching clause wins.
[ArgumentError, KeyError, TypeError, NotImplementedError].each do |kind|
  raise kind
rescue TypeError, ArgumentError then p :listed
rescue IndexError then p :parent
rescue then p :standard
rescue Exception then p :any
end
