# A singleton class has a singleton class.
class C
  class << self
    class << self; def meta = :meta; end
    p meta, self
    def define = (def made = 1)
  end
end
C.define
p C.respond_to?(:made), C.new.respond_to?(:made)
