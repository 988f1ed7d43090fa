# Adding and removing at both ends, against a model that copies.
queue, model, seed = [], [], 1
240.times do |step|
  seed = (seed * 1103515245 + 12345) % 2**31
  case (seed >> 8) % 5 + (step / 60 % 2) * 2
  when 0, 2 then queue.unshift(step); model = [step] + model
  when 1 then queue.push(step, -step); model += [step, -step]
  when 3 then queue.pop; model = model[0...-1]
  when 4 then queue.shift(2); model = model.drop(2)
  else queue.shift; model = model.drop(1)
  end
  raise "step #{step}" unless queue == model
  p [queue.size, queue.first, queue.last] if step % 20 == 19
end
p [3].prepend(1, 2).append(4).concat([5], [6]), [1].tap { |a| a.concat(a, a) }
