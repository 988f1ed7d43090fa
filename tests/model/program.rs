//! Random programs. Indices wrap around when they run, so every program is valid and shrinks freely.

use std::time::Duration;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::graph::Watch;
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

/// What the collector is asked to do.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Young,
    Reap,
    Full,
    StartCycle,
    /// So many of the smallest steps.
    Steps(usize),
    Idle(Duration),
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Replaces the value at `at` with a new object, whose slots hold that value if `links`.
    Alloc {
        species: Species,
        len: usize,
        links: bool,
        watch: Option<Watch>,
        at: Place,
    },
    Change {
        change: Change,
        at: Place,
        from: Place,
    },
    /// Takes a value out of one slot and, after a time with only the stack holding it, puts it in another.
    Move {
        from: Place,
        to: Place,
        meanwhile: Box<Operation>,
    },
    /// Stores at `at` a new object with an ephemeron, or with a weak reference if there is no value.
    Pair {
        key: Place,
        value: Option<Place>,
        drops_key: bool,
        at: Place,
    },
    /// Reads one of the reachable pairs, and stores what it finds, as far as there are places.
    Follow {
        choice: usize,
        to: Vec<Place>,
    },
    Watch {
        watch: Watch,
        at: Place,
    },
    /// Runs a finalizer or takes a dead object, which is resurrected if there is a place for it.
    Deliver {
        watch: Watch,
        to: Option<Place>,
    },
    /// Allocates garbage, which brings on young collections and pays for slices.
    Churn(usize),
    /// Grows the old generation enough to start a major cycle.
    Ballast,
    Work(Work),
    Compare,
}

#[derive(Clone, Debug)]
pub enum Step {
    Mutate(Vec<Operation>),
    Run(Vec<Operation>),
    Work(Work),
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

fn steps() -> impl Strategy<Value = Work> {
    prop_oneof![3 => 1..4_usize, 2 => 1..30_usize, 1 => 1..200_usize].prop_map(Work::Steps)
}

fn work() -> impl Strategy<Value = Work> {
    prop_oneof![
        3 => Just(Work::Young),
        2 => Just(Work::Reap),
        1 => Just(Work::Full),
        5 => Just(Work::StartCycle),
        2 => steps(),
        2 => select(vec![Duration::ZERO, Duration::from_secs(60)]).prop_map(Work::Idle),
    ]
}

fn watches() -> impl Strategy<Value = Watch> + Clone {
    select(&[Watch::Finalize, Watch::Report][..])
}

fn operations(kinds: &'static [Kind]) -> impl Strategy<Value = Vec<Operation>> {
    let species =
        (select(kinds), any::<bool>()).prop_map(|(kind, has_drop)| Species { kind, has_drop });
    let meanwhile = prop_oneof![
        (0..3_usize).prop_map(Operation::Churn),
        prop_oneof![4 => steps(), 1 => work()].prop_map(Operation::Work),
    ];
    let operation = prop_oneof![
        30 => (species, lengths(), prop::bool::weighted(0.8), option::weighted(0.2, watches()), places())
            .prop_map(|(species, len, links, watch, at)| {
                Operation::Alloc { species, len, links, watch, at }
            }),
        25 => (changes(), places(), places())
            .prop_map(|(change, at, from)| Operation::Change { change, at, from }),
        10 => (places(), places(), meanwhile.prop_map(Box::new))
            .prop_map(|(from, to, meanwhile)| Operation::Move { from, to, meanwhile }),
        12 => (places(), option::of(places()), any::<bool>(), places())
            .prop_map(|(key, value, drops_key, at)| Operation::Pair { key, value, drops_key, at }),
        8 => (0..64_usize, vec(places(), 0..3))
            .prop_map(|(choice, to)| Operation::Follow { choice, to }),
        3 => (watches(), places()).prop_map(|(watch, at)| Operation::Watch { watch, at }),
        8 => (watches(), option::of(places()))
            .prop_map(|(watch, to)| Operation::Deliver { watch, to }),
        12 => steps().prop_map(Operation::Work),
        5 => (1..6_usize).prop_map(Operation::Churn),
        1 => Just(Operation::Ballast),
        4 => work().prop_map(Operation::Work),
        1 => Just(Operation::Compare),
    ];
    vec(operation, 0..60)
}

pub fn programs(kinds: &'static [Kind]) -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        2 => operations(kinds).prop_map(Step::Mutate),
        3 => operations(kinds).prop_map(Step::Run),
        2 => work().prop_map(Step::Work),
        1 => select(&[Work::Reap, Work::Reap, Work::Full][..]).prop_map(Step::Work),
    ];
    vec(step, 1..28)
}
