# The methods of numbers that take a block.

class Numeric
  def step(limit = nil, step = 1, to: limit, by: step)
    __no_enumerator unless block_given?
    raise ArgumentError, "step can't be 0" if by == 0
    raise TypeError, "step must be numeric" if by.nil?
    __step(to, by, false) { |number| yield number }
    self
  end

  # Also serves Range#step. Floats are multiplied, as adding would accumulate error.
  def __step(limit, step, exclusive)
    ascending = step > 0
    if Float === self || Float === limit || Float === step
      limit = (limit || (ascending ? Float::INFINITY : -Float::INFINITY)).to_f
      count = __float_steps(limit, step, exclusive)
      first = to_f
      step = step.to_f
      i = 0
      while i < count
        number = i == 0 ? first : i * step + first
        yield !exclusive && (ascending ? number > limit : number < limit) ? limit : number
        i += 1
      end
    else
      number = self
      until limit && ((ascending ? number > limit : number < limit) || exclusive && number == limit)
        yield number
        number += step
      end
    end
  end
end

class Integer
  def times
    __no_enumerator unless block_given?
    i = 0
    while i < self
      yield i
      i += 1
    end
    self
  end

  def upto(limit)
    __no_enumerator unless block_given?
    i = self
    while i <= limit
      yield i
      i += 1
    end
    self
  end

  def downto(limit)
    __no_enumerator unless block_given?
    i = self
    while i >= limit
      yield i
      i -= 1
    end
    self
  end

  def step(limit = nil, step = 1, to: limit, by: step)
    return super unless Integer === to && Integer === by && by != 0 && block_given?
    i = self
    while by > 0 ? i <= to : i >= to
      yield i
      i += by
    end
    self
  end
end
