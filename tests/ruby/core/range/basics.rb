# Making, showing and comparing ranges.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

class Span < Range; end

[1..3, 1...3, (1..), (..3), (nil..nil), "a".."c", 1.5...2, Range.new(1, 2, true), Span.new(1, 2)].each do |range|
  p [range, range.to_s, range.begin, range.end, range.exclude_end?, range.frozen?, range.class, range.dup == range]
end
p (1..2) == (1.0..2.0), (1..2).eql?(1.0..2.0), (1..2) == (1...2), (1..2) == 1, (1..2).hash == (1..2).hash, { (1..2) => :found }[1..2]
try { Range.new(1, "a") }
try { Range.new(1) }
try { Object.new..Object.new }
