# Every form of raise.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

class Custom < StandardError; def initialize(message = "default") = super; end
class Keyed < StandardError; def initialize(code:) = super("code #{code}"); end
class Maker; def exception(*all) = TypeError.new(all.inspect); end
try { raise }
try { fail "text" }
try { raise Custom }
try { raise Custom, "given" }
try { raise Custom.new("old"), "new" }
try { raise Keyed, code: 3 }
try { raise Maker.new, 1 }
try { raise 1 }
try { raise nil }
try { raise String }
try { raise "a", "b" }
try { raise Custom, 1, 2, 3 }
try { raise Custom, "a", 1 }
try { begin; raise Custom; rescue; raise; end }
try { Kernel.raise IOError }
p((raise Custom, "a", ["x:1"] rescue $!.backtrace))
