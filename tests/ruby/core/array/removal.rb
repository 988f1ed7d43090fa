# Removing elements.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

a = (0..9).to_a
p a.pop, a.shift, a.pop(2), a.shift(2), a.pop(0), a
p a.delete_at(1), a.delete_at(-1), a.delete_at(5), a, a.shift(9), a.pop, a.shift, a
a = (0..9).to_a
p a.slice!(1), a.slice!(0, 2), a.slice!(-2..), a.slice!(9), a.slice!(9, 1), a.slice!(5, 1), a
a = [1, 2.0, nil, 2, 3, nil]
p a.delete(2), a.delete(7), a.delete(7) { |v| [v] }, a.compact, a.compact!, a.compact!
try { a.pop(-1) }
try { a.shift(-1) }
try { a.delete_at(0..1) }
