# Each evaluation of a literal makes a new object.
2.times { p "a" << "b", [1] << 2, "#{}" << "c"; h = { a: 1 }; h[:a] += 1; p h }
