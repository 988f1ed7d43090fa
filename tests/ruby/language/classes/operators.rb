# Operators are methods.
class C
  def -@ = :neg
  def +@ = :pos
  def ! = :not
  def ~ = :inv
  def **(o) = :pow
  def ==(o) = 1
  def [](*a) = a
end
c = C.new
p(-c, +c, !c, (not c), ~c, c**2, c != 1, c[1, 2], (:then if !c))
