# Escaping closures: compiles formulas to lambdas that outlive the frames that made them.
def constant(value) = ->(x) { value }
def sum(left, right) = ->(x) { left.call(x) + right.call(x) }
def product(left, right) = ->(x) { left.call(x) * right.call(x) % 10_007 }

def polynomial(coefficients)
  coefficients.inject(constant(0)) do |formula, coefficient|
    sum(product(formula, ->(x) { x }), constant(coefficient))
  end
end

def accumulator
  total = 0
  [proc { |amount| total += amount }, proc { total }]
end

checksum = 0
105_000.times do |i|
  formula = polynomial([i % 11, 3, i % 5, 7])
  add, read = accumulator
  12.times { |x| add.call(formula.call(x)) }
  checksum += read.call
end
puts checksum
