# Break leaves core iterators.
p 3.times { break :times }, [2, 1].sort { break :sort }, Array.new(2) { break :new }
p({ a: 1 }.each { break :hash }, (1..3).inject { break :inject }, {}.fetch(1) { break :fetch })
p 1.tap { break :tap }, "ab".each_char { |c| break c }, 1.instance_eval { break :eval }, catch { break :catch }
