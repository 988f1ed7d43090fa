# Methods that take sets of characters.
def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

[["el", "ip"], ["a-y", "b-z"], ["^l", "*"], ["a-z", "A-C"], ["lo", ""], ["", "x"], ["ll", "12"], ["é-", "e_"], ["^", "x"], ["a\\-z", "123"], ["h", "é"], ["l", "l"]].each do |from, to|
  p ["hello-é^".tr(from, to), "hello-é^".tr_s(from, to), "hello".dup.tr!(from, to)]
end
[["l"], ["lo"], ["a-m"], ["^l"], ["a-z", "^l"], ["é"], ["-"], [""]].each do |sets|
  s = "helloo--éé"
  p [s.count(*sets), s.delete(*sets), s.squeeze(*sets), s.dup.delete!(*sets), s.dup.squeeze!(*sets)]
end
p "aaabbéé".squeeze
try { "a".tr("z-a", "x") }
try { "a".count }
try { "a".delete(1) }
