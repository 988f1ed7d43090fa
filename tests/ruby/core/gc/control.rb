# Counting, disabling and stressing the collector.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

GC.stress = false
count, major = GC.count, GC.stat(:major_gc_count)
p GC.start, GC.count > count, GC.stat[:major_gc_count] > major
p GC.disable, GC.disable
count = GC.count
20.times { "x" * 1_000_000 }
p GC.count == count, GC.enable, GC.enable
GC.stress = true
3.times { Object.new }
p GC.stress, GC.count >= count + 3
GC.stress = false
try { GC.stat(:none) }
try { GC.stat(1) }
