# The methods of Struct that take a block, or lean on Array.

class Struct
  def each
    __no_enumerator unless block_given?
    __members.each { |name| yield self[name] }
    self
  end

  def each_pair
    __no_enumerator unless block_given?
    __members.each { |name| yield [name, self[name]] }
    self
  end

  def to_h(&block) = __members.zip(__values).to_h(&block)

  def values_at(*keys)
    keys.flat_map { |key| Range === key ? __values.values_at(key) : [self[key]] }
  end

  def dig(key, *rest)
    index = Symbol === key || String === key ? __members.index(key.to_sym) : key
    [index && __values[index]].dig(0, *rest)
  end
end
