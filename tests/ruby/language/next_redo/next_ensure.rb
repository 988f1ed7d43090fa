# Next runs the ensure clauses it crosses and no others.
begin
  i = 0
  while (i += 1) < 3
    begin; next; ensure; p i; end
  end
  p [1].map { begin; next :kept; ensure; p :inner; end }
ensure
  p :outer
end
