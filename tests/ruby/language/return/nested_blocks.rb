# Return leaves the method through blocks and core methods.
def find = [1, 2].each { |a| 3.times { |b| [2, 1].sort { return [a, b] } if b == 1 } }
def default = Hash.new { return :default }[1]
p find, default
