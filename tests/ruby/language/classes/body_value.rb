# A class body is an expression with the class as self.
p(class A; self; end, class B; end, module M; 1; end, class << A; 2; end, def go = 1)
