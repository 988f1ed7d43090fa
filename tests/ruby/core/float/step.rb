# Stepping by floats accumulates no error.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[[1.0, 2.0, 0.1], [0.0, 1, 0.25], [2.0, 1.0, -0.3], [1.0, 0.0, 1.0], [1.0, 5, 2], [0.1, 0.3, 0.1], [1.0, 2.0, Float::INFINITY], [1.0, 55.6, 18.2]].each do |first, last, step|
  all = []
  first.step(last, step) { |x| all << x }
  all << :exclusive
  (first...last).step(step) { |x| all << x }
  p all
end
p 1.5.step { |x| break x if x > 3 }, 1.5.step(by: -1) { |x| break x if x < -3 }
try { 1.0.step(2.0, 0.0) {} }
