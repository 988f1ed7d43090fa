# Backtraces and full messages.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

def inner = raise("deep")
def outer = inner
e = RuntimeError.new("a")
p e.backtrace, e.full_message(highlight: false), e.set_backtrace("x:1"), e.backtrace, e.set_backtrace(nil)
try { e.set_backtrace([1]) }
begin
  begin
    outer
  rescue => e
    p e.backtrace, e.backtrace.equal?(e.backtrace)
    raise TypeError, "two\nlines"
  end
rescue => e
  puts e.full_message(highlight: false)
end
