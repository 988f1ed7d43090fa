# Rounding integers to tens and beyond.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

[0, 15, 25, -25, 149, -151, 5 * 10**30].each do |n|
  [1, 0, -1, -2, -31].each do |digits|
    p [n.round(digits), n.round(digits, half: :even), n.round(digits, half: :down), n.truncate(digits)]
  end
  p [n.floor, n.ceil, n.floor(-1), n.ceil(-1), n.floor(-3), n.ceil(-3)]
end
try { 1.round(2**40) }
try { 1.round("1") }
try { 1.round(nil) }
try { 15.round(-1, half: :sideways) }
try { 1.round(1, 2) }
try { 1.round(1, whole: 1) }
