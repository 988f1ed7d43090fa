# Returning from a rescue clause restores the caller's error.
def a = begin; raise "a"; rescue; return 1; end
def b = begin; raise "b"; rescue; [1].each { return 2 }; end
p a, $!, b, $!
begin; raise "mine"; rescue; a; b; p $!; end
