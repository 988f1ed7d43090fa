# Private constants are found only by a bare name.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

module M
  X = 1
  private_constant :X
  def self.x = X
end
p M.x, M.constants, defined?(M::X)
try { M::X }
try { M.const_get(:X) }
try { M.private_constant :Y }
M.public_constant :X
p M::X
