# Output follows the globals to any object that can write.
class Capture
  attr_reader :text
  def initialize = @text = +""
  def write(*parts) = parts.each { |part| @text << part.to_s }.size
end
$stdout = capture = Capture.new
puts "a", [1]
print "b", 2
p :c
printf("%d", 3)
putc "d"
STDOUT.puts "direct"
$stdout = STDOUT
p capture.text
def capture.puts(*lines) = @text.replace(lines.inspect)
$stdout = capture
puts 1, 2
$stdout = STDOUT
p capture.text
