# Causes, implicit and given.
def caught
  yield
rescue => e
  e
end
first = RuntimeError.new("first")
p first.cause, caught { begin; raise "a"; rescue; raise "b"; end }.cause
p caught { raise "b", cause: first }.cause, caught { begin; raise "a"; rescue; raise "b", cause: nil; end }.cause
p caught { begin; raise "a"; rescue; 1 / 0; end }.cause, caught { begin; raise "a"; rescue; raise; end }.cause
p caught { raise "b", cause: 1 }, caught { raise cause: first }
second = caught { raise "second", cause: first }
p caught { raise first, cause: second }
