# Block_given? looks at the enclosing method.
def direct = block_given?
def nested = [1].map { block_given? }
def later = -> { block_given? }
p direct, direct {}, direct(&nil), nested, nested {}, later {}.call, block_given?
