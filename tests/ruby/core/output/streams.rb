# The standard streams.
p $stdout.equal?(STDOUT), $stderr.equal?(STDERR), STDOUT, STDERR, STDOUT.fileno, STDERR.sync
p STDOUT.write("é", 12, "\n"), STDOUT.write, STDOUT.puts("a", ["b"]), STDOUT.print("c", "\n"), STDOUT.printf("%03d\n", 7)
p (STDOUT << 1 << "a" << "\n").flush.equal?(STDOUT), STDOUT.sync
STDOUT.sync = true
p STDOUT.sync, STDERR.puts("not on standard output")
