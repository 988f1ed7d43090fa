# Redo skips a loop's condition.
i = 0
while p(i < 1) do i += 1; redo if i < 3 end
for j in [7] do i += 1; p j; redo if i < 5 end
