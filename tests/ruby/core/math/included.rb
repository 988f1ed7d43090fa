# Including Math gives private methods and its constants.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

class Circle
  include Math
  def radius(area) = sqrt(area / PI)
end

p Circle.new.radius(Math::PI * 4), Circle::E
try { Circle.new.sqrt(4) }
