# The clauses run in order, and ensure gives no value.
def go(bad)
  p :body
  raise "x" if bad
rescue then :rescue
else :else
ensure p :ensure
end
p go(true), go(false), begin; ensure; 1; end
