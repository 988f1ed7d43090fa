# The ways to call a proc agree.
f = proc { |a, b| [a, b] }
p f.call(1), f.(1, 2), f[[3, 4]], f.yield(5, 6, 7), f === 8, f.send(:call, 9)
