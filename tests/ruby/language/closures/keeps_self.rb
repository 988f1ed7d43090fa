# A closure keeps its receiver alive.
class Cell
  def initialize = @v = "kept"
  def reader = -> { [@v, secret] }
  private def secret = 1
end
f = Cell.new.reader
GC.start
p f.call
