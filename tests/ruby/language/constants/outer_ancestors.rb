# Only the innermost scope's ancestors are searched.
require_relative "../lib/attempt"

class Base; X = 1; end
class Outer < Base; p X; class Inner; attempt { X }; end; end
