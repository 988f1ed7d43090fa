# Break runs ensure clauses from the inside out.
def go
  yield
ensure
  p :method
end
p(go do break :value; ensure p :block end)
