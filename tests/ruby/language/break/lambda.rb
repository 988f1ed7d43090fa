# Break in a lambda returns from it.
p -> { break 1; 2 }.call, [1, 2].map(&->(x) { break x * 2 })
p lambda { [1].each { break }; :after }.call
