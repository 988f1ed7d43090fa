# Exit handlers run latest first, and can change the status.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

at_exit { puts "last"; p $!.status }
at_exit { puts "second"; exit 3 }
p at_exit { puts "first"; at_exit { puts "nested" } }.class
try { at_exit }
