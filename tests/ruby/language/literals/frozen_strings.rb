# The magic comment freezes plain string literals.
# frozen_string_literal: true
require_relative "../lib/attempt"

p "a".frozen?, "a#{1}".frozen?, "a".dup.frozen?
attempt { "a" << "b" }
