# The functions of Math, and their domains.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

%w[sqrt cbrt exp log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc gamma].each do |name|
  [0, 0.5, 1, 8, -1, -2.5].each { |x| try { Math.send(name, x).round(12) } }
end
p Math::PI, Math::E, Math.atan2(1, -1), Math.hypot(3, 4), Math.log(8, 2), Math.log(10**400), Math.log2(2**2000), Math.sqrt(10**40), Math.sqrt(-0.0)
p Math.cbrt(27), Math.frexp(10), Math.ldexp(0.625, 4), Math.lgamma(1), Math::DomainError.superclass
try { Math.sqrt("4") }
try { Math.sqrt(nil) }
try { Math.log(2, -1) }
try { Math.sin }
