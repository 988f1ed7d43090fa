# Module functions are copies.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

module M
  def a = 1
  p module_function(:a)
  def a = 2
  module_function
  def b = 3
  public
  def c = 4
end
class C; include M; end
o = C.new
p M.a, M.b, o.a, o.c
try { o.b }
try { M.c }
