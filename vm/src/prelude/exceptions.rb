# The standard exception classes that the VM itself never raises.

class SecurityError < Exception; end
class SignalException < Exception; end
class Interrupt < SignalException; end
class EncodingError < StandardError; end
class FiberError < StandardError; end
class ThreadError < StandardError; end
class RegexpError < StandardError; end
class SystemCallError < StandardError; end
class NoMatchingPatternError < StandardError; end
class NoMatchingPatternKeyError < NoMatchingPatternError; end
class EOFError < IOError; end
class ClosedQueueError < StopIteration; end
