# Prints what a block returns, or the error that it raises.
def attempt
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end
