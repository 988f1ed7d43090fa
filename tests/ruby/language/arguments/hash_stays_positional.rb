# A hash is not taken for keywords.
def go(a = :none, k: 0) = [a, k]
def relay(*a) = go(*a)
p go({ k: 1 }), go(k: 1), go(*[{ k: 1 }]), relay(k: 1)
