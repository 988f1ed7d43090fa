# dup and clone.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

class Point
  attr_accessor :x
  def initialize_copy(other) = (puts "copy #{x}"; super)
end
a = Point.new
a.x = 1
def a.own = [:own, x]
a.extend(Module.new { def mixed = :mixed })
a.freeze
p a.dup.frozen?, a.clone.frozen?, a.clone(freeze: false).frozen?, a.dup.respond_to?(:own), a.clone.own, a.clone.mixed
p Object.new.clone(freeze: true).frozen?, 1.dup, nil.clone, :a.dup, 1.5.clone, (2**70).dup, (1..2).dup, (1..2).clone.frozen?
p "a".freeze.dup << "b", [1].freeze.clone.frozen?, {a: 1}.clone
try { 1.clone(freeze: false) }
try { a.clone(freeze: 1) }
try { a.clone(other: 1) }
try { a.clone(1) }
try { Object.new.send(:initialize_copy, 1) }
