# The program knows its file and method.
def go = [__method__, proc { __method__ }.call]
p __FILE__, __method__, go, self, ARGV
