# Break out of a rescue clause clears the current error.
p [1].each { begin; raise "a"; rescue; break $!.message; end }, $!
p(while true do begin; raise "b"; rescue; break 2; end end, $!)
