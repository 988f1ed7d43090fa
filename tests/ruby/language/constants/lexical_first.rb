# Enclosing scopes come before ancestors, and Object comes last.
X = Y = :top
class Base; X = Y = :base; end
module Outer; X = :outer; class C < Base; p X, Y, C::X; end; end
