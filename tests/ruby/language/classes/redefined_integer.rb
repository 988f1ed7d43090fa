# Redefining a core operator affects code that already ran.
def go(a, b) = [a * b, [a][0]]
p go(3, 4)
class Integer; alias times_before *; def *(o) = :mine; end
result = go(3, 4)
class Integer; alias * times_before; end
p result, go(3, 4)
