# Class methods are inherited, even when added later.
class A; end
class B < A; end
def A.who = self
p B.who, (class << B; self; end), (class << B; superclass; end), (class << nil; self; end)
