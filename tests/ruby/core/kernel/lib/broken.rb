# Does not parse.
def (
