# A variable hides a method from its assignment onward.
def v = :method
p v
v = v
p v, v(), $unset, @unset
