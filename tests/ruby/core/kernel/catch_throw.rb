# catch and throw, through blocks, methods and ensure.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

p catch(:a) { 1 }, catch(:a) { throw :a }, catch(:a) { throw :a, 2; 3 }
p catch { |tag| throw tag, tag.class }
p catch(:a) { catch(:b) { throw :a, 4 }; 5 }
p catch(:a) { catch(:a) { throw :a, 1 }; throw :a, 6 }
p catch(:a) { begin; [1].each { throw :a, 7 }; rescue Exception; p :no; ensure; p :ensure; end }
p catch(:a) { break 8 }
try { throw :a }
try { catch("a") { throw "a" } }
try { catch(:a) { raise "out" } }
try { throw :a }
begin
  throw :t, 9
rescue UncaughtThrowError => e
  p e.tag, e.value
end
p Kernel.catch(1) { Kernel.throw 1, :one }
