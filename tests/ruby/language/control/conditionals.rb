# Only nil and false are false.
p [nil, false, 0, "", [], 0.0].map { it ? 1 : 0 }, (1 if false), (unless 1 then 2 else 3 end)
p(if nil then 1 elsif () then 2 else end)
