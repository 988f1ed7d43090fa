# Symbols are quoted only when they need it.
p :a, :a?, :a=, :[]=, :<=>, :-@, :@a, :$a, :A, :"a b", :"", :"9", :"a#{1}", :"a".equal?(:a)
