# Return at the top level ends the program.
begin
  p 1
  return
ensure
  p 2
end
p 3
