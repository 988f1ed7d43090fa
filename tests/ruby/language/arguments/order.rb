# The receiver, the arguments and the block are evaluated left to right.
public def go(*, **) = :done
p p(self).go(p(1), *p([2]), k: p(3), **p({}), &p(nil))
x = 1
p [x, x += 1, x]
