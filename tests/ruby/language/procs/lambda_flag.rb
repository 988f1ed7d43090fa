# Conversions keep a proc's kind.
def take(&b) = b
l = -> {}
p take(&l).lambda?, proc(&l).lambda?, Proc.new(&l).equal?(l), take {}.lambda?, l.to_proc.equal?(l), l.dup.lambda?
