# Break drops half-built operands.
p [0, while true do [1, 2, (break 3 if true)] end, 4]
p 1 + [1].each { |x| "a#{x > 0 ? (break 5) : 0}" }
