# Floats print in their shortest exact form.
p 1.0, -0.0, 1e3, 1e15, 1e16, 0.0001, 0.00001, 0.1 + 0.2, 1.7976931348623157e308, 5e-324, 1 / 0.0, 0 / 0.0
