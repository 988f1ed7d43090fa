//! A long-lived stack machine that owns its heap, in safe code alone.
//!
//! Nothing is freed inside [`Heap::mutate`], so the machine keeps all of its state in a registered
//! structure, leaves when [`Mutator::should_yield`] says that a collection is due, and enters again.

#![forbid(unsafe_code)]

use std::cell::Cell;
use std::error::Error;
use std::ops::ControlFlow;

use mmgc::{Config, Gc, GcRoot, Heap, Mutator, Registered, Trace, ValueStack};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const STACK_SLOTS: usize = 1024;

#[derive(Clone, Copy, Trace)]
enum Value<'h> {
    Nil,
    Integer(i64),
    Pair(Gc<'h, (Value<'h>, Value<'h>)>),
}

impl Value<'_> {
    fn integer(self) -> Result<i64> {
        let Self::Integer(integer) = self else { return Err("expected an integer".into()) };
        Ok(integer)
    }
}

#[derive(Clone, Copy)]
enum Instruction {
    PushNil,
    Push(i64),
    /// Pushes a copy of a slot, counted from the bottom of the stack.
    Load(usize),
    /// Pops a value into a slot.
    Store(usize),
    Add,
    /// Pops a head and then a tail, and pushes their pair.
    Cons,
    /// Undoes `Cons`.
    Split,
    /// Pops a value, and goes to the start of a block unless it is zero or nil.
    JumpIf(usize),
}

/// Instructions that run in order, and then fall through to the next block.
type Block = Vec<Instruction>;

/// All that outlasts an entry to the heap. Being registered, it changes with no barrier.
#[derive(GcRoot)]
struct State<'h> {
    stack: ValueStack<'h, Value<'h>>,
    next_block: Cell<usize>,
}

impl<'h> State<'h> {
    /// Runs until the program ends with its result, or until the collector wants a turn.
    fn resume(&self, mu: &Mutator<'h>, program: &[Block]) -> Result<ControlFlow<i64>> {
        while let Some(block) = program.get(self.next_block.get()) {
            self.execute(mu, block)?;
            // Every loop passes here, and no value is left in a Rust variable.
            if mu.should_yield() {
                return Ok(ControlFlow::Continue(()));
            }
        }
        Ok(ControlFlow::Break(self.pop(mu)?.integer()?))
    }

    fn execute(&self, mu: &Mutator<'h>, block: &Block) -> Result<()> {
        let push = |value| self.stack.push(mu, value);
        let load = |slot| self.stack.get(slot).ok_or("no such slot");
        self.next_block.update(|block| block + 1);
        for &instruction in block {
            match instruction {
                Instruction::PushNil => push(Value::Nil)?,
                Instruction::Push(integer) => push(Value::Integer(integer))?,
                Instruction::Load(slot) => push(load(slot)?)?,
                Instruction::Store(slot) => {
                    let value = self.pop(mu)?;
                    load(slot).map(|_| self.stack.set(mu, slot, value))?;
                }
                Instruction::Add => {
                    let sum = self.pop(mu)?.integer()?.checked_add(self.pop(mu)?.integer()?);
                    push(Value::Integer(sum.ok_or("integer overflow")?))?;
                }
                Instruction::Cons => push(Value::Pair(mu.alloc((self.pop(mu)?, self.pop(mu)?))))?,
                Instruction::Split => {
                    let Value::Pair(pair) = self.pop(mu)? else {
                        return Err("expected a pair".into());
                    };
                    push(pair.1)?;
                    push(pair.0)?;
                }
                Instruction::JumpIf(target) => {
                    if !matches!(self.pop(mu)?, Value::Nil | Value::Integer(0)) {
                        self.next_block.set(target);
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn pop(&self, mu: &Mutator<'h>) -> Result<Value<'h>> {
        Ok(self.stack.pop(mu).ok_or("the stack is empty")?)
    }
}

/// The machine's owner. It has no lifetime, so a host can keep it anywhere.
struct Vm {
    heap: Heap,
    state: Registered<State<'static>>,
    yields: u64,
}

impl Vm {
    fn new(config: Config) -> Self {
        let mut heap = Heap::with_config(config);
        let state = heap.mutate(|mu| {
            mu.register(State { stack: ValueStack::new(mu, STACK_SLOTS), next_block: Cell::new(0) })
        });
        Self { heap, state, yields: 0 }
    }

    /// Runs `program` on what earlier ones left on the stack, and pops its result.
    fn run(&mut self, program: &[Block]) -> Result<i64> {
        self.heap.mutate(|mu| self.state.get(mu).next_block.set(0));
        loop {
            // The collection that is due runs on the way out of `mutate`.
            match self.heap.mutate(|mu| self.state.get(mu).resume(mu, program))? {
                ControlFlow::Break(result) => return Ok(result),
                ControlFlow::Continue(()) => self.yields += 1,
            }
        }
    }
}

/// A program that builds the list `1..=length` and adds it up, `rounds` times over.
fn sum_of_lists(rounds: i64, length: i64) -> Vec<Block> {
    use Instruction::*;
    let [rounds_left, count, list, total] = [0, 1, 2, 3];
    let [round, build, sum] = [1, 2, 3];
    let count_down =
        |slot, block| [Load(slot), Push(-1), Add, Store(slot), Load(slot), JumpIf(block)];
    vec![
        vec![Push(rounds), Push(0), PushNil, Push(0)],
        vec![Push(length), Store(count)],
        [&[Load(list), Load(count), Cons, Store(list)][..], &count_down(count, build)].concat(),
        vec![
            Load(list),
            Split,
            Load(total),
            Add,
            Store(total),
            Store(list),
            Load(list),
            JumpIf(sum),
        ],
        count_down(rounds_left, round).into(),
    ]
}

fn main() -> Result<()> {
    let mut vm = Vm::new(Config::new());
    println!("result       {}", vm.run(&sum_of_lists(1_000, 5_000))?);
    println!("yields       {}", vm.yields);
    println!("{}", vm.heap.stats());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::Instruction::*;
    use super::*;

    #[test]
    fn a_long_loop_yields_and_its_garbage_is_freed() -> Result<()> {
        let mut vm = Vm::new(Config::new());
        assert_eq!(vm.run(&sum_of_lists(200, 1_000))?, 200 * 500_500);
        assert!(vm.yields > 0);
        let stats = vm.heap.stats();
        assert!((stats.object_bytes as u64) < stats.allocated_bytes);
        Ok(())
    }

    #[test]
    fn a_list_survives_a_collection_after_every_allocation() -> Result<()> {
        let mut vm = Vm::new("stress,verify".parse()?);
        assert_eq!(vm.run(&sum_of_lists(3, 100))?, 3 * 5_050);
        assert_eq!(vm.yields, 300);
        Ok(())
    }

    #[test]
    fn the_stack_outlives_a_program() -> Result<()> {
        let mut vm = Vm::new("stress,verify".parse()?);
        vm.run(&[vec![Push(40), Push(2), Cons, Push(0)]])?;
        vm.heap.collect();
        assert_eq!(vm.run(&[vec![Split, Add]])?, 42);
        Ok(())
    }

    #[test]
    fn a_faulty_program_gets_an_error() {
        for (block, message) in [
            (vec![Add], "the stack is empty"),
            (vec![Push(1), Store(0)], "no such slot"),
            (vec![PushNil], "expected an integer"),
            (vec![Push(1), Split], "expected a pair"),
            (vec![Push(i64::MAX), Push(1), Add], "integer overflow"),
            (vec![PushNil, Push(1), JumpIf(0)], "the value stack is full"),
        ] {
            assert_eq!(Vm::new(Config::new()).run(&[block]).unwrap_err().to_string(), message);
        }
    }
}
