# Allocation-heavy: keeps a sliding window of hashes, strings and arrays.
def event(id)
  { id: id, user: "user#{id % 977}", tags: [:web, "shard#{id % 13}"], span: [id, id + id % 50] }
end

window = []
checksum = 0
1_400_000.times do |id|
  window << event(id)
  next if window.size <= 20_000

  oldest = window.shift
  start, finish = oldest[:span]
  checksum += finish - start + oldest[:user].length + oldest[:tags].size
end
puts checksum
