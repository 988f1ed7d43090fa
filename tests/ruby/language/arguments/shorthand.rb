# A keyword without a value reads the local or method of its name.
def go(**k) = k
def b = 2
a = 1
p go(a:, b:), { a:, b: }
