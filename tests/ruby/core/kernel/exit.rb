# exit and abort raise SystemExit.
def try
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

[[], [true], [false], [3], [2.5]].each do |status|
  exit(*status)
rescue SystemExit => e
  p [e.status, e.success?, e.message]
end
try { exit "a" }
try { exit nil }
begin
  abort
rescue SystemExit => e
  p e.status
end
begin
  exit 4
ensure
  puts "ensure"
end
