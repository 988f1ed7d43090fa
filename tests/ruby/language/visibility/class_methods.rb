# Class methods can be private.
require_relative "../lib/attempt"

class C
  def self.make = new.class
  private_class_method :new
  class << self; private; def hidden = 1; end
end
p C.make
attempt { C.new }
attempt { C.hidden }
