# Initialize and its kin are always private.
require_relative "../lib/attempt"

class C; def initialize = 1; def initialize_copy(o) = 1; def respond_to_missing?(*) = false; end
p C.new.respond_to?(:initialize_copy), C.new.respond_to?(:respond_to_missing?)
attempt { C.new.initialize }
