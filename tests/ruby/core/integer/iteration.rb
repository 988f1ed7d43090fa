# times, upto, downto and step.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

def visited(receiver, *arguments, **options)
  all = []
  result = receiver.send(*arguments, **options) { |number| break :stopped if (all << number).size > 5 }
  [all, result]
end

p visited(3, :times), visited(-1, :times), visited(2**70, :times), visited(1, :upto, 3), visited(1, :upto, 2.5), visited(3, :downto, 1)
p visited(2**62 - 2, :upto, 2**62 + 1), visited(1, :downto, 2), visited(1, :step, 10, 4), visited(10, :step, 1, -4), visited(1, :step)
p visited(1, :step, by: 2, to: 6), visited(1, :step, by: -2), visited(1, :step, 2, 0.5), visited(1, :step, 3.0), visited(1, :step, 0)
try { 1.upto("a") {} }
try { 1.downto(nil) {} }
try { 1.step(3, 0) {} }
try { 1.step(3, "a") {} }
