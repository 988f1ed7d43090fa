# The helpers that every random program starts with.
$procs = []
$fuel = 0

# Guards every call and backward jump, so that programs end.
def fuel? = ($fuel -= 1) > 0

def number(value) = value.is_a?(Integer) ? value % 1000 : 0

def keep(slot, &block)
  $procs[slot] = block
  slot
end

def call_kept(slot, value) = fuel? && $procs[slot] ? $procs[slot].call(value) : value

def twice(value)
  number(yield(value)) + number(yield(value + 1))
ensure
  p :twice
end

def through_proc(value, &block) = [value].map { |v| block.call(v) }.first

def report
  $fuel = 40
  p catch(:out) { yield }
rescue RuntimeError, LocalJumpError => error
  p error.class, error.message
end

