# An anonymous block parameter forwards the block.
def inner = block_given? ? yield(1) : :none
def outer(&) = inner(&)
p outer { |x| x + 1 }, outer
