# Break and next in ensure cancel what was in flight.
def a = [[1].each { begin; return :no; ensure; break :break; end }]
def b = [1, 2].map { begin; raise "lost"; ensure; next :next; end }
def c = [while true do begin; return :no; ensure; break :loop; end end]
p a, b, c, $!
