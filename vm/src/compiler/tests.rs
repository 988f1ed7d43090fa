//! Checks that compiled code verifies and is lean, and that bad or huge source is refused cleanly.

use super::compile;
use crate::bytecode::{BlockArgument, Body, BodyKind, verify};

fn verify_all(body: &Body, outer: &[usize], source: &str) {
    if let Err(error) = verify(body, outer) {
        panic!("{error}\n{source:.200}");
    }
    let outer = if body.kind == BodyKind::Block { outer } else { &[] };
    let reachable = [&[body.locals.len()], outer].concat();
    body.children.iter().for_each(|child| verify_all(child, &reachable, source));
}

fn compiled(source: &str) -> std::rc::Rc<Body> {
    let body = compile(source.as_bytes(), "a.rb").unwrap_or_else(|error| panic!("{error}"));
    verify_all(&body, &[], source);
    body
}

fn refusal(source: impl AsRef<[u8]>) -> String {
    compile(source.as_ref(), "a.rb").expect_err("it should be refused").to_string()
}

/// The names of the instructions of a method.
fn listing(statements: &str) -> String {
    let file = compiled(&format!("def m(a, b, c)\n{statements}\nend"));
    let names: Vec<_> = file.children[0].instructions.iter().map(|each| each.name()).collect();
    names.join(" ")
}

const EXPRESSIONS: &str = r##"
    [1, -2147483648, 2**70, 1.5, :a, ?a, "a" "b#{a}", :"a#@b", %w[a b], __FILE__, __LINE__, (1..)]
    [*a, 1, **b]
    {a:, "b" => 1, **c, d: 2}
    a&.b(1, *c, d: 1, &b)
    m(a, b: 1, c: 2) { |d, (e, *f), g = 1, *h, i, j:, k: 2, **l, &n; o| redo if d; next e }
    m { _1 + _2 } + m { it } + m { |d,| break d } + ->(d) { return d }
    yield(*a, **b) + yield
    super + super(1) { super }
    if a && !b || (c and nil) then 1 elsif true then 2 else 3 end
    unless a then 1 end
    case a when 1, *b then 2 when "c" then 3 end
    case when a, *b then 1 else 2 end
    begin a end until b
    for d, (e, *f) in a do next end
    for a&.b in c do break 1 end
    begin a; rescue A, *b => c[1] then retry; rescue then 2 else 3 ensure 4 end
    (a rescue b)
    (a, (b.c, *@d), *e[1, *a], $e = *c)
    (a[0], a[1] = a[1], a[0])
    (a, b.c, $d = 1, 2, 3)
    [defined?(a.b(c).d), defined?(A::B::C), defined?([@a, *$b]), defined?(a = 1), defined?(yield)]
    class << a; def b(...) = c(1, ...); def self.d(*, **, &) = e(*, **, &) end
    alias f g; undef f, g
"##;

/// Each has a hole, `@@`, that can be filled with any expression or jump.
const SURROUNDINGS: [&str; 9] = [
    "@@; 1",
    "m(1, (@@ if a), 2)",
    "[1, while (@@ if a) do 2 end]",
    "[1, begin; [2, (@@ if a)]; rescue; 3; end]",
    "begin; @@; ensure; 3; end if a",
    "[1, begin; 2; ensure; (@@ if a); end]",
    "[1, begin; 2; rescue; (@@ if a); else; (@@ if a); ensure; 3; end]",
    "a[1] ||= (@@ if b)",
    "defined?((@@ if a).b)",
];

#[test]
fn every_construct_verifies_used_or_not() {
    let targets = ["a", "@a", "$a", "a.b", "a&.b", "a[]", "a[1, 2]", "a[*b]", "self.a"];
    let assign =
        |target| ["=", "+=", "||=", "&&="].map(|operator| format!("{target} {operator} 1"));
    for expression in
        targets.into_iter().flat_map(assign).chain(EXPRESSIONS.lines().map(Into::into))
    {
        for surrounding in SURROUNDINGS.into_iter().chain(["@@"]) {
            let statements = surrounding.replace("@@", &format!("({expression})"));
            compiled(&format!("def m(a, b = 1, *c, z: 1, **y) = ({statements})"));
        }
    }
    compiled("A, (B::C, ::D) = 1");
    for assignment in ["A", "A::B", "::A"].into_iter().flat_map(assign) {
        compiled(&format!("class A::B < C; module D; {assignment}; {assignment} end end"));
    }
}

#[test]
fn jumps_verify_from_inside_anything() {
    for jump in ["break", "break 1, 2", "next", "next 1", "redo", "return", "return *a"] {
        for (outer, inner) in SURROUNDINGS.iter().flat_map(|a| SURROUNDINGS.map(|b| (a, b))) {
            let statements = outer.replace("@@", &format!("({})", inner.replace("@@", jump)));
            compiled(&format!("def m(a, b) = [1, while b do {statements} end]"));
            compiled(&format!("def m(a, b) = m {{ {statements} }}"));
        }
    }
    compiled("[1, begin; a; rescue; [2, begin; (retry if b); ensure; c; end]; ensure; d; end]");
}

#[test]
fn common_statements_waste_no_instructions() {
    let cases = [
        ("a[b] = c; nil", "GetLocal GetLocal GetLocal SetIndex Pop Nil Leave"),
        ("a, b = b, a; c", "GetLocal GetLocal SetLocal SetLocal GetLocal Leave"),
        ("a && b ? 1 : 2", "GetLocal JumpUnless GetLocal JumpUnless Integer Leave Integer Leave"),
        ("a = b while c", "Jump GetLocal SetLocal GetLocal JumpIf Nil Leave"),
        ("return a if block_given?; b", "HasBlock JumpUnless GetLocal Leave GetLocal Leave"),
    ];
    for (statements, expected) in cases {
        assert_eq!(listing(statements), expected, "{statements}");
    }
}

#[test]
fn a_block_that_is_only_passed_on_is_not_made_a_proc() {
    let file = compiled("def m(&b) = n(&b)");
    assert!(!file.children[0].parameters.block);
    assert_eq!(file.children[0].sites[0].block, BlockArgument::Forwarded);
    for other_use in ["b", "b = 1", "o { b.call }", "binding"] {
        let file = compiled(&format!("def m(&b) = (n(&b); {other_use})"));
        assert!(file.children[0].parameters.block, "{other_use}");
        assert_eq!(file.children[0].sites[0].block, BlockArgument::Value);
    }
}

#[test]
fn only_the_magic_comment_freezes_strings() {
    for literal in ["'a'", "'a' 'b'", "<<~A\n a\n b\nA\n", "__FILE__"] {
        let first = |header| compiled(&format!("{header}\n{literal}")).instructions[0].name();
        assert_eq!(first(""), "String", "{literal}");
        assert_eq!(first("# frozen_string_literal: true"), "Literal", "{literal}");
    }
}

#[test]
fn refusals_name_the_place_and_the_construct() {
    let cases = [
        ("/a/", "a regular expression"),
        ("p $1", "a regular expression's match variable"),
        ("`a`", "a command in backticks"),
        ("a in [b]", "pattern matching"),
        ("a, @@b = 1", "a class variable"),
        ("defined?(@@a)", "a class variable"),
        ("1 if a..b", "a flip-flop"),
        ("1r if false", "a rational literal"),
        ("1i", "an imaginary literal"),
        ("BEGIN {}", "a BEGIN block"),
        ("END {}", "an END block"),
        ("alias $a $b", "an alias of a global variable"),
        ("# encoding: binary", "a source encoding other than UTF-8"),
    ];
    for (source, construct) in cases {
        let message = refusal(format!("#!ruby\n{source}\n"));
        assert!(message.starts_with(&format!("a.rb:2: {construct} is not supported")), "{message}");
    }
}

#[test]
fn marks_and_line_ends_are_taken_as_ruby_takes_them() {
    let file = compiled("\u{feff}# coding: UTF-8\r\na = 1\r\n__END__\r\n/(/");
    assert_eq!(file.lines[0], 2);
}

#[test]
fn errors_stay_short() {
    for source in [b")".repeat(50_000), b"\xff\n".repeat(1000), "é = é é é ".repeat(999).into()]
    {
        assert!(refusal(source).len() < 4000);
    }
    assert!(refusal(vec![b' '; 5 << 20]).contains("is over 4 MiB"));
}

#[test]
fn long_code_compiles() {
    compiled(&format!("[{}]", "1,".repeat(100_000)));
    compiled(&format!("m({}a: {{{}}})", "1,".repeat(70_000), "a => 1,".repeat(1000)));
    compiled(&format!("\"{}\"", "a#{1}".repeat(10_000)));
    compiled(&format!("if a then 1\n{}end", "elsif a then 1\n".repeat(30_000)));
    compiled(&format!("a{}", "+a".repeat(15_000)));
    let ensures = "begin; return if a; ensure\n".repeat(200) + &"end\n".repeat(200);
    assert!(compiled(&ensures).instructions.len() < 200 * 40);
}

#[test]
fn deep_code_is_refused_without_a_crash() {
    let nest = |open: &str, close: &str, depth| open.repeat(depth) + "a" + &close.repeat(depth);
    refusal(nest("[", "]", 20_000));
    refusal(nest("m{", "}", 3000));
    refusal(nest("", ".a", 100_000));
    refusal(nest("defined?(a(", ").b.c)", 100));
    refusal(format!("def m({}) end", nest("(", ")", 100_000)));
}
