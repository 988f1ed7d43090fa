# Prints the longest stall while churning a large live heap: big_heap.rb [MEGABYTES]
class Entry
  attr_reader :id, :name, :scores, :link

  def initialize(id, link)
    @id = id
    @name = "entry #{id}"
    @scores = [id, id + 1, id + 2]
    @link = link
  end
end

class Stopwatch
  attr_reader :longest

  def initialize
    @longest = 0.0
    @last = now
  end

  def lap
    time = now
    @longest = time - @last if time - @last > @longest
    @last = time
  end

  private

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
end

# In CRuby an entry takes an 80-byte slot, and its string and array 40 bytes each.
ENTRY_BYTES = 160
CHAIN_LENGTH = 16
SHELF_SIZE = 256

def chain(id)
  head = nil
  CHAIN_LENGTH.times { |i| head = Entry.new(id + i, head) }
  head
end

megabytes = Integer(ARGV[0] || 500)
shelf_count = megabytes * 1_000_000 / (ENTRY_BYTES * CHAIN_LENGTH * SHELF_SIZE)

building = Stopwatch.new
shelves = Array.new(shelf_count) do
  Array.new(SHELF_SIZE) do |slot|
    building.lap
    chain(slot)
  end
end

# Allocates the heap's size three times over, so that whole collections fall inside the timing.
churning = Stopwatch.new
seed = 1
checksum = 0
(3 * shelf_count * SHELF_SIZE).times do |step|
  seed = seed * 48_271 % 2_147_483_647
  shelf = shelves[seed / SHELF_SIZE % shelf_count]
  checksum += shelf[seed % SHELF_SIZE].id
  shelf[seed % SHELF_SIZE] = chain(step)
  churning.lap
end

puts checksum
puts format("longest gap while building: %.3f ms", building.longest * 1000)
puts format("longest gap while churning: %.3f ms", churning.longest * 1000)
