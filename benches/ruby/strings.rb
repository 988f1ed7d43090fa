# String handling: wraps text, enciphers it and sums its bytes.
def wrap(text, width)
  lines = [+""]
  text.split(" ").each do |word|
    lines << +"" if lines.last.length + word.length >= width
    lines.last << word << " "
  end
  lines.map(&:strip).join("\n")
end

def rotate(text, shift)
  result = +""
  text.each_char do |char|
    result << (char >= "a" && char <= "z" ? ((char.ord - 97 + shift) % 26 + 97).chr : char)
  end
  result
end

syllables = %w[ka lo mi ten ra su vor el]
text = Array.new(1500) { |i| syllables[i % 8] + syllables[i * i % 7] * (i % 3) }.join(" ")
checksum = 0
410.times do |round|
  page = rotate(wrap(text, 40 + round % 30), round).upcase
  page.length.times { |i| checksum = (checksum * 31 + page.getbyte(i)) % 1_000_003 }
end
puts checksum
