# Blocks and yield: walks a grid through nested iterators.
class Grid
  include Enumerable

  def initialize(size) = @size = size

  def each
    @size.times do |row|
      @size.times { |column| yield row * 31 ^ column }
    end
  end
end

grid = Grid.new(200)
total = 0
72.times do |round|
  grid.each { |cell| total += cell if cell.odd? }
  total += grid.count { |cell| cell % 7 == round % 7 }
  total += grid.inject(0) { |sum, cell| sum ^ cell }
  total += grid.find { |cell| cell > 6000 + round }
end
puts total
