# Making and calling procs.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

pr = proc { |a, b| [a, b] }
p pr.call(1), pr.(1, 2, 3), pr[[1, 2]], pr.yield(1), pr === 1, pr.lambda?, pr.to_proc.equal?(pr)
p lambda {}.lambda?, proc(&-> {}).lambda?, lambda(&-> {}).lambda?, Proc.new(&pr).equal?(pr), Kernel.lambda { 1 }.call
try { proc }
try { lambda }
try { Proc.new }
try { lambda(&pr) }
try { lambda { |a| }.call }
class Tagged < Proc
  attr_reader :tag
  def initialize(tag) = @tag = tag
end
t = Tagged.new(:t) { 5 }
p t.class, t.tag, t.call, t.dup.tag, t.dup.class
p pr == pr.dup, pr.eql?(pr.clone), pr.hash == pr.dup.hash, pr == proc { |a, b| [a, b] }, pr == 1, pr.source_location
p -> {}.inspect.end_with?(" (lambda)>")
