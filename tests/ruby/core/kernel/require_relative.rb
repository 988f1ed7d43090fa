# Files load once, and failures are errors.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

p require_relative("lib/counted"), require_relative("lib/counted.rb"), require_relative("lib/../lib/counted")
p $loads, from_library, defined?(library_local)
2.times { try { require_relative "lib/raising" } }
[-> { require_relative "lib/missing" }, -> { require_relative "lib/broken" }].each do |load|
  load.call
rescue ScriptError => e
  p e.class, e.is_a?(LoadError) && e.path.end_with?("lib/missing")
end
try { require "no_such_library" }
try { require_relative 1 }
