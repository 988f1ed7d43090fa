# A conversion may change the string that is being worked on.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

class Clearing
  def initialize(victim, answer) = (@victim, @answer = victim, answer)
  def to_int = (@victim.clear; @answer)
  def to_str = (@victim.clear; @answer)
end
def victim = "abcdef".dup
try { s = victim; s[Clearing.new(s, 3)] }
try { s = victim; s[3, Clearing.new(s, 2)] }
try { s = victim; s.getbyte(Clearing.new(s, 3)) }
try { s = victim; s.insert(3, Clearing.new(s, "x")) }
try { s = victim; s.index(Clearing.new(s, "f"), 3) }
try { s = victim; s + Clearing.new(s, "x") }
try { s = victim; s.byteslice(3, Clearing.new(s, 2)) }
