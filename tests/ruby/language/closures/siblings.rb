# Procs from one frame share variables after it returns.
def counter
  n = 0
  [-> { n += 1 }, -> { n }]
end
up, read = counter
other, = counter
up.(); GC.start; up.(); other.()
p read.()
