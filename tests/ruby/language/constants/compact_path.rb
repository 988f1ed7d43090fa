# A compact class path does not open the outer scope.
require_relative "../lib/attempt"

module Outer; X = 1; class A; p X; end; end
class Outer::B; attempt { X }; p name; end
