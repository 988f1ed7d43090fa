# Break works from a proc whose call is still running.
def go(&b) = ([1].each { b.call }; :no)
p go { break :yes }
def stash(&b) = ($b = b; other; :no)
def other = $b.call
p stash { break :stashed }
