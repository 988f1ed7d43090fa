# curry, >> and <<.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

add = ->(a, b, c) { a + b + c }
p add.curry[1][2][3], add.curry[1, 2][3], add.curry.lambda?, add.curry.arity, proc { |a, b| [a, b] }.curry[1][2, 3]
p ->(*all) { all }.curry(2)[1][2], proc { |a, b| [a, b] }.curry(1)[1]
try { add.curry(2) }
try { ->(a, b = 1) {}.curry(3) }
try { ->(a, *b) {}.curry(0) }
try { add.curry[1, 2, 3, 4] }
double, step = ->(x) { x * 2 }, proc { |x| x + 1 }
p (double >> step)[3], (double << step)[3], (add >> double)[1, 2, 3]
p [double >> step, step >> double, double << step, step << double].map(&:lambda?)
try { double >> 1 }
