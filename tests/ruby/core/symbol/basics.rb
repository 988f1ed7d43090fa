# Symbols and their names.
p :a.to_s, :a.to_s.frozen?, :a.name, :a.name.frozen?, :a.to_sym, "a b".to_sym, "a".intern.equal?(:a), :a.frozen?
p :a == :a, :a == "a", :a <=> :b, :b <=> :a, :a <=> :a, :a <=> "a", :a < :b, %i[c a b].sort
p :hé.length, :"".empty?, :hello[1], :hello[1..2], :hello[9], :hello.start_with?("he"), :hello.end_with?("x")
p :aB.upcase, :aB.downcase, :aB.capitalize, :aB.swapcase, :az.succ, :a.casecmp(:A), :a.casecmp?(:A), :a.casecmp("a")
