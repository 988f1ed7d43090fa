# The arity of lambdas.
p -> {}.arity, ->(a = 1) {}.arity, ->(a, b = 1) {}.arity, ->(*a, b) {}.arity, ->(&b) {}.arity
p ->(k:) {}.arity, ->(k: 1) {}.arity, ->(a, k: 1) {}.arity, ->(a = 1, k:) {}.arity, ->(**k) {}.arity
