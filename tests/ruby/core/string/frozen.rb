# A frozen string refuses every change.
s = "ab".freeze
[[:<<, "x"], [:concat], [:prepend, "x"], [:insert, 0, "x"], [:replace, "x"], [:clear], [:[]=, 0, "x"], [:setbyte, 0, 1], [:slice!, 0],
 [:downcase!], [:strip!], [:chomp!], [:chop!], [:reverse!], [:succ!], [:sub!, "z", ""], [:tr!, "z", "y"], [:delete_prefix!, "z"]].each do |call|
  s.send(*call)
rescue FrozenError => error
  puts "#{call[0]}: #{error.message}"
end
p s.upcase.frozen?, s.strip.frozen?, s.dup.frozen?, s.clone.frozen?, s
