# The superclass of each standard exception.
[
  Exception, NoMemoryError, ScriptError, LoadError, NotImplementedError, SyntaxError, SecurityError, SignalException,
  Interrupt, SystemExit, SystemStackError, StandardError, ArgumentError, UncaughtThrowError, EncodingError, FiberError,
  IOError, EOFError, IndexError, KeyError, StopIteration, ClosedQueueError, LocalJumpError, NameError, NoMethodError,
  RangeError, FloatDomainError, RegexpError, RuntimeError, FrozenError, SystemCallError, ThreadError, TypeError,
  ZeroDivisionError, NoMatchingPatternError, NoMatchingPatternKeyError,
].each { |error| puts "#{error} < #{error.superclass}" }
