# Yield in a defined method goes to the block of the method that defined it.
class C; def self.make = define_method(:go) { [yield, block_given?] }; end
C.make { :definer }
p C.new.go { :caller }, C.new.go
