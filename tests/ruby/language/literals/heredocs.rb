# Heredocs, with and without indentation and interpolation.
p <<A, <<-'B', <<~C.upcase
 one #{1}
A
 two #{2}\n
  B
    three
      #{3}

    joined \
    line
C
