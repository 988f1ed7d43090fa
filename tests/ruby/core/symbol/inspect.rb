# Which symbols need quotes.
names = %w[a A _ a1 1a a? a! a= A= a?= a?b @a @@a @ @1 @a? $a $1 $0 $01 $! $-w $ + - +@ ** [] []= <=> == === =~ ! != !~ = && || => ` é a-b a.b A::B]
(names + ["", "a b", "a\n", "\""]).each { |name| puts "#{name.to_sym.inspect} #{{ name.to_sym => 1 }.inspect}" }
