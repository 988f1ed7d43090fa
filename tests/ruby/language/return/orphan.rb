# Return fails once its method has finished.
require_relative "../lib/attempt"

def make = proc { return 1 }
attempt { make.call }
attempt { [1].each(&make) }
def inside = proc { begin; return; rescue LocalJumpError; :rescued; ensure; p :ensure; end }
p inside.call
