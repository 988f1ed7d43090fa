# Loops test first, except after begin.
i = 0
p((i += 1 while i < 3), i)
begin i += 1 end while false
(i += 1) until true
begin i += 1 end until i > 5
p i
