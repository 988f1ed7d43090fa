# Recursive method calls: counts lattice paths and ways to make change.
def paths(across, down)
  return 1 if across == 0 || down == 0
  paths(across - 1, down) + paths(across, down - 1)
end

COINS = [1, 2, 5, 10, 20, 50].freeze

def ways(amount, coin = COINS.size - 1)
  return 1 if amount == 0
  return 0 if amount < 0 || coin < 0
  ways(amount - COINS[coin], coin) + ways(amount, coin - 1)
end

puts paths(13, 13) + ways(230)
