# Counts its loads, and requires itself.
$loads = ($loads || 0) + 1
library_local = require_relative("counted")
p library_local, self
def from_library = __dir__.end_with?("/lib")
