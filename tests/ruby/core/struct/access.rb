# Reading and writing members.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

S = Struct.new(:a, :b)
s = S.new(1)
s.b = 2
s[:a] += 1
s[-1] += 1
p s, s["a"], s[1], s.to_a, s.to_h, s.size, s.members, S.members, S[3, 4], s.instance_variables
p s.values_at(1, 0..2), S.new({ k: [5] }).dig(:a, :k, 0), s.dig(:z)
try { s[2] }
try { s[-3] }
try { s[:c] = 1 }
try { S.new(1, 2, 3) }
try { s.freeze.a = 1 }
