# Capture in the middle of an expression keeps pending operands.
def go(a) = [a, "x", [a + 1, proc { a += 5 }.call, a], "#{a}#{-> { a = 0 }.()}#{a}"]
p go(1), go(2)
