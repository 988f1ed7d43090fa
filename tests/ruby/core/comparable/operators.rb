# Comparable derives its methods from <=>.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

class Version
  include Comparable
  attr_reader :number
  def initialize(number) = @number = number
  def <=>(other) = Version === other ? (number - other.number) * 0.5 : nil
  def inspect = "v#{number}"
end

class Unordered
  include Comparable
end

one, two, three = Version.new(1), Version.new(2), Version.new(3)
p one < two, one <= one, one > two, three >= two, one == Version.new(1), one == two, one == 1, one != two
p two.between?(one, three), one.between?(two, three), three.clamp(one, two), one.clamp(two..), three.clamp(..two), Unordered.new == Unordered.new
p 5.clamp(1, 3), 0.clamp(1..3), 2.5.clamp(1, 3), 5.clamp(nil, 3), 5.clamp(7...), "b".clamp("c", "d"), 2.between?(1, 2)
try { one < 1 }
try { one > nil }
try { one >= "a" }
try { 5.clamp(3, 1) }
try { 5.clamp(1...3) }
try { 5.clamp(1) }
