# An exit handler sees the error that ended the program.
at_exit { p $! }
raise "ending"
