# instance_eval and instance_exec.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

o = Object.new
o.instance_eval { @a = 1; def own = @a }
p o.own, o.instance_eval { |x| x.equal?(self) }, o.instance_exec(2, k: 3) { |a, k:| @a + a + k }
p 1.instance_eval { self + 1 }, 1.instance_eval(&:to_s), BasicObject.new.instance_exec { 4 }, o.instance_eval { break 5 }
p o.instance_exec(1, &->(a) { @a + a })
try { o.instance_eval(&-> {}) }
try { o.instance_eval }
try { o.instance_eval(1) {} }
try { o.instance_exec }
try { 1.instance_eval { def a; end } }
