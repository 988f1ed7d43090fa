# The error can be stored in any assignable place.
box = Struct.new(:v).new
h = {}
begin; raise "a"; rescue => @e; end
begin; raise "b"; rescue => $e; end
begin; raise "c"; rescue => box.v; end
begin; raise "d"; rescue => h[:k]; end
begin; raise "e"; rescue => Caught; end
p @e, $e, box.v, h, Caught
