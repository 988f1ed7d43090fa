# succ and upto.
p ["", "a", "z", "Az", "zZ9", "a9", "99", "-9", "1.9", "1.9.9", "a-9", "a-z", "1.z", "<<koala>>", "***", "a!", "z!", "é", "Zz", "\x7F", "1--9"].map(&:succ)
p "a".next, "z".dup.succ!
[["a", "e"], ["8", "11"], ["08", "11"], ["ay", "bb"], ["b", "a"], ["9", "A"], ["25", "5"], ["aa", "aa"], ["y", "ab"]].each do |first, last|
  [false, true].each do |exclusive|
    seen = []
    first.upto(last, exclusive) { |s| seen << s }
    p seen
  end
end
