# What particular exceptions know.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

e = (1.none(2) rescue $!)
p e.name, e.receiver, e.args
e = (Missing rescue $!)
p e.name, e.receiver
e = ({a: 1}.fetch(:b) rescue $!)
p e.key, e.receiver
p ("a".freeze << "b" rescue $!).receiver
def orphan = proc { return 1 }
e = (orphan.call rescue $!)
p e.reason, e.exit_value
p NameError.new("m", :n).name, NameError.new.name, NameError.new("m", receiver: 1).receiver, NoMethodError.new("m", :n, [1]).args
p KeyError.new("m", key: 1).key, FrozenError.new("m", receiver: nil).receiver, StopIteration.new.result
try { KeyError.new.key }
try { NameError.new.receiver }
p [[], [2], [false, "m"], ["m"]].map { e = SystemExit.new(*_1); [e.status, e.message] }
