# Break gives its value to the call that took the block.
def go = (yield; :finished)
p go { break }, go { break 1 }, go { break 1, 2 }, go { break *[] }, go { break *[1] }, go { break *nil }
