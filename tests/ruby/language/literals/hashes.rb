# Hash literals keep order and the last value of a key.
k = :a
h = { a: 1, "b c": 2, "d" => 3, 4 => nil, k => 5 }
p h, { **h, a: 0 }, {}, { "x#{1}": 1, :+ => 2, a?: 3 }, { 1 => :i, 1.0 => :f }
s = "key"
g = { s => 1 }
s << "!"
p g
