# Return stops at the nearest lambda.
def go = [-> { return 1 }.call, -> { [1].each { return 2 }; :no }.call, lambda { proc { return 3 }.call }.call]
p go
