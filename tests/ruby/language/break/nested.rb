# Break leaves only the innermost call.
p [1, 2].map { |a| [3, 4].each { |b| break a * b } }
p [1].each { while true do break end; p :after }
p(while true do [1].each { break }; break :outer end)
