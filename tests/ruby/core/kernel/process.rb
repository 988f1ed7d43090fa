# The environment and the clocks.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

name = "MMVM_SURELY_UNSET"
p ENV[name], ENV.key?(name), ENV.key?("PATH"), ENV["PATH"].frozen?, ENV.fetch(name, nil), ENV.fetch(name) { _1.size }
try { ENV.fetch(name) }
try { ENV[1] }
clock = Process::CLOCK_MONOTONIC
p Process.clock_gettime(clock) <= Process.clock_gettime(clock)
p %i[float_second float_millisecond second millisecond nanosecond].map { Process.clock_gettime(clock, _1).class }
p Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) > 0, Process.clock_gettime(Process::CLOCK_REALTIME) > 1e9
try { Process.clock_gettime(clock, :week) }
p RUBY_VERSION.class, RUBY_ENGINE.frozen?, sleep(0)
try { sleep(-1) }
