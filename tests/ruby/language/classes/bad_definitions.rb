# Conflicting definitions raise TypeError.
class A; end
N = 1
begin; class A < String; end; rescue TypeError => e; p e.message; end
begin; class N; end; rescue TypeError => e; p e.class; end
begin; module A; end; rescue TypeError => e; p e.class; end
begin; class B < 1; end; rescue TypeError => e; p e.class; end
