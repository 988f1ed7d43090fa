# Any assignable place can be a target.
module M; end
list = [0, 1]
@a, $b, C, M::D, *@e = 1, 2, 3, 4, 5
i = 0
i, list[i] = 1, 9
p [@a, $b, C, M::D, @e], list
