# A symbol as a proc.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

class Target
  def all(*arguments, **keywords) = [arguments, keywords, block_given? ? yield : nil]
  private def hidden = 1
end
add = :+.to_proc
p add.call(1, 2), add.lambda?, add.arity, add.equal?(:+.to_proc), [1, 2].inject(&add), %w[a b].map(&:upcase.to_proc)
p :all.to_proc.call(Target.new, 1, { a: 2 }), :all.to_proc.call(Target.new, a: 2) { 3 }
try { add.call }
try { :hidden.to_proc.call(Target.new) }
try { :missing.to_proc.call(1) }
