# An error raised while handling another records it.
def chain = begin; raise "low"; rescue; yield; end
begin; chain { raise "high" }; rescue => e; p e.cause, e.cause.cause; end
begin; chain { raise "high", cause: nil }; rescue => e; p e.cause; end
begin; raise "high", cause: TypeError.new("given"); rescue => e; p e.cause; end
begin; chain { 1 / 0 }; rescue => e; p e.cause; end
