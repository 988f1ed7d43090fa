# Super reaches core methods.
class Stack < Array; def push(x) = super(x * 2); def each = super { |x| yield x + 1 }; end
class Named; def inspect = "<#{super.class}>"; def ==(other) = !super; end
Stack.new.push(1).each { |x| p x }
p Named.new, Named.new == 1
