# Includes go in front of earlier ones, once each.
require_relative "../lib/attempt"

module A; end
module B; include A; end
module C; end
class K; include A; include B, C; include A; end
class L < K; include C; end
p L.ancestors.first(5), L.new.is_a?(A), A === L.new, L.new.instance_of?(K)
attempt { A.include B }
attempt { K.include String }
