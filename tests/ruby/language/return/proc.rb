# Return in a proc leaves the method that wrote it.
def run(f) = (f.call; p :no)
def go = (run(proc { return :yes }); :no)
p go
