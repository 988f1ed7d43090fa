# Polymorphic dispatch: prices orders under rules that use inheritance, mixins and super.
Order = Struct.new(:price, :quantity)

class Rule
  def applies?(order) = true
  def discount(order) = 0
  def saving(order) = applies?(order) ? discount(order) : 0
end

class Flat < Rule
  def initialize(amount) = @amount = amount
  def discount(order) = @amount
end

class Percent < Rule
  attr_reader :rate

  def initialize(rate) = @rate = rate
  def discount(order) = order.price * order.quantity * rate / 100
end

module BulkOnly
  def applies?(order) = order.quantity >= 10 && super
end

class Bulk < Percent
  include BulkOnly
end

class Capped < Percent
  def discount(order)
    amount = super
    amount > 500 ? 500 : amount
  end
end

rules = [Rule.new, Flat.new(30), Percent.new(5), Bulk.new(12), Capped.new(20)]
orders = Array.new(1000) { |i| Order.new(50 + i * 37 % 400, 1 + i % 17) }
total = 0
1100.times do
  orders.each do |order|
    rules.each { |rule| total += rule.saving(order) }
  end
end
puts total
