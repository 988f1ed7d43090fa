# Assignments are not run.
a = 1
p defined?(a = 2), defined?(a += 1), defined?(@b ||= 1), defined?(a[0] = 1), defined?((c, d = 1, 2)), a, defined?(c)
