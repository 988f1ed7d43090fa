# Each recursive frame is captured separately.
def down(n, fs)
  fs << -> { n }
  down(n - 1, fs) if n > 0
  n *= 10
  fs
end
p down(3, []).map(&:call)
