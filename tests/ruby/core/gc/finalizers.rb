# Finalizers get ids, and run once, at the latest as the program ends.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

IDS = []
DONE = []
RECORD = proc { |id| DONE << id }
def litter = 20.times { o = Object.new; IDS << o.object_id; ObjectSpace.define_finalizer(o, RECORD) }
litter
3.times { GC.start }
p DONE.size > 10, DONE.uniq == DONE, DONE - IDS
$kept, $spared = "a", "b"
ObjectSpace.define_finalizer($kept, proc { puts "at the end" })
ObjectSpace.define_finalizer($spared, proc { puts "never" })
ObjectSpace.undefine_finalizer($spared)
try { ObjectSpace.define_finalizer(1, RECORD) }
try { ObjectSpace.define_finalizer([], 1) }
