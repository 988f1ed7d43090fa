# Hash iteration yields each pair as one array.
h = { a: 1 }
h.each { |x| p x }
h.each { |k, v| p k, v }
h.each { |*x| p x }
h.each_with_index { |(k, v), i| p [k, v, i] }
