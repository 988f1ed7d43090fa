# Closures that outlive the calls that made them. Each one moves its variables from the stack to
# the heap, where most soon die and a few live on.

# Two procs that share one variable.
def account(balance)
  deposit = ->(amount) { balance += amount }
  [deposit, -> { balance }]
end

# A list made of nothing but closures.
def pair(head, tail) = ->(want_head) { want_head ? head : tail }

def sum(list)
  total = 0
  while list
    total += list.call(true)
    list = list.call(false)
  end
  total
end

def compose(first, second) = ->(x) { second.call(first.call(x)) }
def adder(amount) = ->(x) { x + amount }

# The newest 50,000 accounts stay alive, so the old generation keeps turning over.
accounts = Array.new(50_000) { account(0) }
1_000_000.times do |turn|
  deposit, = accounts[turn % accounts.size] = account(turn)
  deposit.call(1)
end
puts "balances:  #{accounts.sum { |_, balance| balance.call }}"

total = 0
2_000.times { total += sum((1..1_000).inject(nil) { |list, n| pair(n, list) }) }
puts "lists:     #{total}"

total = 0
20_000.times do |start|
  pipeline = (1..50).map { |n| adder(n) }.inject { |first, second| compose(first, second) }
  total += pipeline.call(start)
end
puts "pipelines: #{total}"
