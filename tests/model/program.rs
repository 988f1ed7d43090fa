//! Random programs. Indices wrap around when they run, so every program is valid and shrinks freely.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::holders::{Holder, LONGEST_TABLE};
use crate::objects::{Kind, Species};

/// A slot: the last of `indices` in the table that the others lead to from `holder`, or an earlier
/// slot on the way if that leads nowhere.
#[derive(Clone, Debug)]
pub struct Place {
    pub holder: Holder,
    pub indices: Vec<usize>,
}

/// What is done at a place, with a value that was read from another.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Set,
    Clear,
    Fill { len: usize },
    Write,
    CopyWithin { len: usize, to: usize },
    Resize { len: usize },
    Reverse,
}

#[derive(Clone, Copy, Debug)]
pub enum Collection {
    Young,
    Full,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Replaces the value at `at` with a new object, whose slots hold that value if `links`.
    Alloc {
        species: Species,
        len: usize,
        links: bool,
        at: Place,
    },
    Change {
        change: Change,
        at: Place,
        from: Place,
    },
    /// Takes a value out of one slot, allocates while only the stack holds it, and puts it in another.
    Move {
        from: Place,
        to: Place,
        churn: usize,
    },
    /// Allocates garbage, which brings on young collections and pays for slices.
    Churn(usize),
    /// Grows the old generation enough to start a major cycle.
    Ballast,
    Collect(Collection),
    Compare,
}

#[derive(Clone, Debug)]
pub enum Step {
    Mutate(Vec<Operation>),
    Run(Vec<Operation>),
    Collect(Collection),
}

fn lengths() -> impl Strategy<Value = usize> {
    prop_oneof![12 => 0..6_usize, 2 => 0..80_usize, 1 => 0..=LONGEST_TABLE]
}

fn places() -> impl Strategy<Value = Place> {
    // Mostly low indices, so that later operations find what earlier ones stored in a long table.
    let index = prop_oneof![3 => 0..3_usize, 1 => 0..LONGEST_TABLE];
    (select(Holder::ALL), vec(index, 1..6)).prop_map(|(holder, indices)| Place { holder, indices })
}

fn changes() -> impl Strategy<Value = Change> {
    prop_oneof![
        5 => Just(Change::Set),
        1 => Just(Change::Clear),
        2 => lengths().prop_map(|len| Change::Fill { len }),
        1 => Just(Change::Write),
        2 => (lengths(), lengths()).prop_map(|(len, to)| Change::CopyWithin { len, to }),
        3 => prop_oneof![lengths(), 0..=LONGEST_TABLE].prop_map(|len| Change::Resize { len }),
        2 => Just(Change::Reverse),
    ]
}

fn collections() -> impl Strategy<Value = Collection> {
    prop_oneof![3 => Just(Collection::Young), 1 => Just(Collection::Full)]
}

fn operations(kinds: &'static [Kind]) -> impl Strategy<Value = Vec<Operation>> {
    let species =
        (select(kinds), any::<bool>()).prop_map(|(kind, has_drop)| Species { kind, has_drop });
    let operation = prop_oneof![
        30 => (species, lengths(), prop::bool::weighted(0.8), places())
            .prop_map(|(species, len, links, at)| Operation::Alloc { species, len, links, at }),
        25 => (changes(), places(), places())
            .prop_map(|(change, at, from)| Operation::Change { change, at, from }),
        10 => (places(), places(), 0..3_usize)
            .prop_map(|(from, to, churn)| Operation::Move { from, to, churn }),
        5 => (1..6_usize).prop_map(Operation::Churn),
        1 => Just(Operation::Ballast),
        1 => collections().prop_map(Operation::Collect),
        1 => Just(Operation::Compare),
    ];
    vec(operation, 0..60)
}

pub fn programs(kinds: &'static [Kind]) -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        2 => operations(kinds).prop_map(Step::Mutate),
        3 => operations(kinds).prop_map(Step::Run),
        1 => collections().prop_map(Step::Collect),
    ];
    vec(step, 1..24)
}
