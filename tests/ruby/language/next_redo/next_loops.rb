# Next goes to a loop's condition.
i = 0
while (i += 1) < 4 do next if i == 2; p i end
begin i -= 1; next if i == 2; p i end while i > 1
for j in 1..3 do next if j == 2; p j end
