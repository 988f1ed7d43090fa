# Powers, roots and common divisors.

def try
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

p 2**10, 2**62, 2**127, (-2)**127, 3**200, 0**0, 0**5, 1**(2**70), (-1)**(2**70 + 1), 2**0.5, 4**-1.0, 2.pow(5)
p 3.pow(1000, 7), 3.pow(1000, -7), -3.pow(5, 7), 5.pow(0, 1), 7.pow(2**80, 10**30 + 57), 2.pow(10**18, 2**61 - 1)
p Integer.sqrt(0), Integer.sqrt(24), Integer.sqrt(10**30), Integer.sqrt(10**81), Integer.sqrt(17.9)
p 12.gcd(-18), 0.gcd(0), (2**200).gcd(48), (-2**62).gcd(0), 4.lcm(-6), 0.lcm(0), (2**130).lcm(-3), 12.gcdlcm(18)
try { 0**-1 }
try { 2**(2**64) }
try { 2.pow(-1, 3) }
try { 2.pow(1, 0) }
try { 2.pow(1.0, 3) }
try { 2.pow(2, 3.0) }
try { Integer.sqrt(-1) }
try { Integer.sqrt("4") }
try { 1.gcd(1.0) }
