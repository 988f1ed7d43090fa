# Joining and inspecting.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

p [1, "a", :b, nil, 2.5, [[]], {a: 1}], [].to_s, [1, [2, [3]], nil, "x"].join(","), [1, [], 2].join("-"), [:a, 1].join, [].join(1)
o = Object.new
def o.to_s = "text"
def o.inspect = "shown"
p [o], [o, o].join(" ")
try { [1, 2].join(1) }
