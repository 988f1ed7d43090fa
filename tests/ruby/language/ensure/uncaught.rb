# An uncaught error runs ensure clauses and fails the program.
p :before
begin; raise "expected failure"; ensure; p :ensure; end
