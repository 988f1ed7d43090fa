# Top-level methods are private methods of Object.
require_relative "../lib/attempt"

def helper = 1
attempt { 1.helper }
p 1.send(:helper)
public
def open_helper = 2
p 1.open_helper
