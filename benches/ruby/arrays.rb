# Array indexing: sorts by shrinking gaps and fills a knapsack table.
def gap_sort(list)
  gap = list.size
  while gap > 1
    gap = gap / 3 + 1
    (gap...list.size).each do |i|
      item = list[i]
      while i >= gap && list[i - gap] > item
        list[i] = list[i - gap]
        i -= gap
      end
      list[i] = item
    end
  end
  list
end

def knapsack(weights, capacity)
  best = Array.new(capacity + 1, 0)
  weights.each_with_index do |weight, value|
    capacity.downto(weight) do |room|
      candidate = best[room - weight] + value
      best[room] = candidate if candidate > best[room]
    end
  end
  best.last
end

seed = 1
numbers = Array.new(300_000) { seed = seed * 48_271 % 2_147_483_647 }
weights = numbers.first(400).map { |n| n % 300 + 1 }
puts gap_sort(numbers)[150_000] + knapsack(weights, 20_000)
