# nil, true, false and main.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

p nil.to_s, nil.to_a, nil.to_h, nil.to_i, nil.to_f, nil.inspect, nil.nil?, nil.to_s.frozen?, true.to_s, false.inspect
[nil, true, false].each { |a| p [nil, 1].map { |b| [a & b, a | b, a ^ b] }, a.frozen?, a === a, !a }
try { NilClass.new }
try { TrueClass.allocate }
module Mixed; def mixed = 1; end
include Mixed
def hidden = 2
def later = 4
public
def shown = 3
public :later
p 1.mixed, 1.shown, 1.later
try { 1.hidden }
