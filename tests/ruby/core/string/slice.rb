# Reading parts of strings.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

["hello", "hé€😀o", ""].each do |s|
  p [0, 2, 4, 5, -1, -5, -6].map { |i| s[i] }
  p [[0, 0], [1, 2], [5, 1], [6, 1], [-2, 9], [-6, 1], [1, -1]].map { |i, n| s[i, n] }
  p [1..2, 1...2, 1.., ..-2, 5.., 6.., 3..1, -9..1, 0..99].map { |range| s.slice(range) }
  p s["o"], s["z"], s[""], s[1.9], s.chr, s.length, s.bytesize, s.empty?, s.ascii_only?
end
try { "a"[nil] }
try { "a"[:a] }
try { "a"[2**64] }
try { "a"[2**62, 2**62] }
