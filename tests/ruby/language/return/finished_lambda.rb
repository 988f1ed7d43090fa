# A proc made in a lambda that has finished cannot return from it.
require_relative "../lib/attempt"

def make = -> { proc { return 1 } }.call
attempt { make.call }
def live = -> { [proc { return 2 }.call] }.call
p live
