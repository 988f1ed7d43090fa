# The subject is evaluated once and patterns only as needed.
case p(2) when p(1), p(2), p(3) then p :hit end
p(case when nil then 1 when false, 0 then 2 else 3 end, case when *[nil, 1] then 4 end)
p(case 1.0 when 1 then :equal when 1.0 then :same end, case "a" when :a then 1 when "a" then 2 end)
