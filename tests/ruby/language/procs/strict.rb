# Lambdas check their arguments like methods.
require_relative "../lib/attempt"

attempt { -> {}.call(1) }
attempt { ->(a, b) {}.call([1, 2]) }
attempt { lambda { |a,| a }.call([1, 2]) }
attempt { ->((a, b)) { b }.call([1, 2]) }
