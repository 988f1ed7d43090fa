# Flattening, zipping and other rearrangements.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

a = [1, [2, [3, [4]]], []]
p a.flatten, a.flatten(1), a.flatten(0), a.flatten(-1), [1].flatten!, a.flatten!(2), a
p [1, 2, 3].reverse, [1, 2, 3, 4].reverse!, [1, 2, 3].rotate, [1, 2, 3].rotate(-1), [1, 2, 3].rotate!(5), [].rotate
p [1, 2].zip([3], 4..), [1].zip, [1, 2].zip([3, 4]) { |x, y| p x + y }, [[1, 2], [3, 4]].transpose, [].transpose
p [1, 2].product([3, 4], [5]), [1].product, [1].product([]), [[1, 2]].to_h, [1, 2].to_h { |n| [n, -n] }
[1, 2, 3].combination(2) { |c| p c }
[1, 2, 3].permutation { |c| p c }
try { [[1], [1, 2]].transpose }
try { [1].transpose }
try { [1].zip(1) }
try { [1].to_h }
try { [[1]].to_h }
