# Break may sit in a loop's condition.
i = 0
p(while (i < 2 or break :stop) do i += 1 end)
p i
