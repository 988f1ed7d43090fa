# The methods of Kernel, Proc and ENV that take blocks or make them.

module Kernel
  def tap
    yield self
    self
  end

  def then
    __no_enumerator unless block_given?
    yield self
  end
  alias yield_self then

  def loop
    __no_enumerator unless block_given?
    begin
      yield while true
    rescue StopIteration => stop
      stop.result
    end
  end

  def at_exit(&handler)
    raise ArgumentError, "called without a block" unless handler
    __exit_handlers << handler
    handler
  end

  module_function :loop, :at_exit

  # Runs the handlers, latest first, each with the latest error as $!. If any of them raise, it
  # raises the last of those errors and reports the others.
  private def __run_at_exit(ending = nil)
    failure = nil
    while (handler = __exit_handlers.pop)
      begin
        __while_handling(failure || ending, handler)
      rescue Exception => error
        Kernel.warn(failure.full_message) if failure && !(SystemExit === failure)
        failure = error
      end
    end
    raise failure if failure
  end

  private def __while_handling(error, handler)
    raise error if error
  rescue Exception
    handler.call
  else
    handler.call
  end
end

class Proc
  def >>(other)
    raise TypeError, "callable object is expected" unless other.respond_to?(:call)
    return proc { |*all, **keys, &block| other.call(call(*all, **keys, &block)) } unless lambda?
    ->(*all, **keys, &block) { other.call(call(*all, **keys, &block)) }
  end

  def <<(other)
    raise TypeError, "callable object is expected" unless other.respond_to?(:call)
    if Proc === other && !other.lambda?
      return proc { |*all, **keys, &block| call(other.call(*all, **keys, &block)) }
    end
    ->(*all, **keys, &block) { call(other.call(*all, **keys, &block)) }
  end

  def curry(count = nil)
    least = arity < 0 ? -arity - 1 : arity
    if count && lambda?
      kinds = parameters.map(&:first)
      most = least + kinds.count(:opt) unless kinds.include?(:rest)
      if count < least || (most && count > most)
        expected = most == least ? least : "#{least}#{most ? "..#{most}" : "+"}"
        raise ArgumentError, "wrong number of arguments (given #{count}, expected #{expected})"
      end
    end
    __curry(count || least, [])
  end

  private def __curry(count, given)
    step = ->(*more) do
      all = given + more
      all.size < count ? __curry(count, all) : call(*all)
    end
    lambda? ? step : proc { |*more| step.call(*more) }
  end
end

ENV = Object.new

class << ENV
  def [](name) = __environment_variable(name)
  def key?(name) = !self[name].nil?
  alias include? key?
  alias has_key? key?
  alias member? key?
  def to_s = "ENV"

  def fetch(name, default = (required = true; nil))
    value = self[name]
    return value if value
    return yield name if block_given?
    raise KeyError.new("key not found: #{name.inspect}", receiver: self, key: name) if required
    default
  end
end
