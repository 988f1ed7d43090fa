# cover? compares, and include? may iterate.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[1..3, 1...3, (1..), (..3), 1.0..2.5].each do |range|
  p [0, 1, 2.5, 3, 2**70, "a", nil].map { |value| [range.include?(value), range.cover?(value), range === value] }
  p [1..2, 1..3, 1...3, 1...4, 2..1, 2...2, (2..), (..2), 1.5..2.5].map { |inner| range.cover?(inner) }
end
p ("a".."z").include?("bb"), ("a".."z").cover?("bb"), ("a".."z") === "bb", ("a".."z").member?("c"), ("a".."zz").include?("bb"), ("a".."z").include?(1)
p(case 5 when ..0 then :low when 1...5 then :middle else :high end)
try { ("a"..).include?("b") }
