//! Runs programs, and checks what they print or why they fail.

use crate::{Result, command, interpret};

fn run(settings: &str, source: &str) -> Result<String> {
    let mut output = Vec::new();
    interpret(source, settings.parse().unwrap(), &mut output)?;
    Ok(String::from_utf8(output).unwrap())
}

/// Under stress every allocation collects, so a pointer that the collector cannot see fails fast.
#[track_caller]
fn prints(source: &str, expected: &str) {
    for settings in ["", "stress,verify"] {
        assert_eq!(run(settings, source).unwrap().trim_end(), expected, "with `{settings}`");
    }
}

#[track_caller]
fn fails(source: &str, expected: &str) {
    let error = run("reserve=16M", source).unwrap_err();
    assert!(error.contains(expected), "expected `{expected}` in `{error}`");
}

#[test]
fn the_demo_matches_its_closed_forms() {
    for (settings, n) in [("", 11), ("stress,verify", 2)] {
        let size = 1_u64 << n;
        let sum_below = |end: u64| end * (end - 1) / 2;
        let expected = [
            64 * (size / 4 - 1) + size - 1,
            sum_below(7 * size),
            sum_below(8 * size) - sum_below(7 * size) + size,
            sum_below(3 * size),
        ];
        let output = run(settings, &format!("{}(demo {n})", include_str!("demo.lisp"))).unwrap();
        let results = output.split_whitespace().filter_map(|word| word.parse().ok());
        assert_eq!(results.collect::<Vec<u64>>(), expected);
    }
}

#[test]
fn special_forms_and_arithmetic() {
    prints(
        "(print (list (and) (and 1 2) (and #f x) (or #f 3 x) (if #f 1) (cond (#f 1) (else 2 4))))
         (print (list (- 5) (- 9 2 3) (* 2 3 4) (/ 7 2) (remainder 7 2) (> 2 1) (not 0)))",
        "(#t 2 #f 3 () 4)\n(-5 4 24 3 1 #t #f)",
    );
}

#[test]
fn closures_keep_their_own_variables() {
    prints(
        "(define (log) (let ((seen '())) (lambda (x) (set! seen (cons x seen)) seen)))
         (define a (log)) (define b (log))
         (a 1) (b 2) (print (a 3) (b 4))",
        "(3 1)(4 2)",
    );
}

#[test]
fn pairs_vectors_tables_and_strings() {
    prints(
        r#"(define p (list 1 2)) (set-car! p (string "é" 1)) (set-cdr! p 'end)
           (define v (vector p 0)) (vector-set! v 1 (list 2)) (vector-push! v "\"")
           (define t (table)) (table-set! t "é1" v) (table-set! t p 7) (table-set! t 'x 8)
           (print (table-ref t (car p)) (table-remove! t p) (table-ref t p))
           (print (list (table-count t) (vector-length v) (string-length (car p))))"#,
        "#((\"é1\" . end) (2) \"\\\"\")7#f\n(2 3 2)",
    );
}

#[test]
fn arguments_survive_while_later_ones_allocate() {
    prints("(print (list 1) (list 2) (list 3) (list 4) (list 5) (list 6))", "(1)(2)(3)(4)(5)(6)");
}

#[test]
fn tail_calls_take_no_stack() {
    let source =
        "(define (f n) (cond ((= n 0) 'done) (else (or #f (f (- n 1)))))) (print (f 50000))";
    assert_eq!(run("", source).unwrap(), "done\n");
}

#[test]
fn a_byte_order_mark_and_line_endings_change_nothing() {
    prints("\u{feff}(print \"a\r\nb\") ; one\r(print 1) ; two", "a\nb\n1");
}

#[test]
fn bad_syntax_gets_an_error() {
    fails("1\n(print\n 1", "line 2: `(` is never closed");
    fails("(list\n\"a)", "line 2: the string is never closed");
    fails(")", "unexpected `)`");
    fails("'", "end of the file");
    fails("9223372036854775808", "not a 64-bit integer");
    fails("(if)", "malformed `if`");
    fails("(let (x) x)", "expected a list, got x");
    fails("(lambda (x x) x)", "expected a new variable name");
    fails(&"(".repeat(100_000), "nested too deeply");
    fails(&"'".repeat(100_000), "nested too deeply");
}

#[test]
fn bad_operations_get_an_error() {
    fails("\n(set! x 1)", "line 2: `x` is not defined");
    fails("(car 1)", "`car`: expected a pair, got 1");
    fails("(1)", "expected a function, got 1");
    fails("((lambda (x) x))", "expected 1, got 0");
    fails("(cons 1)", "expected 2, got 1");
    fails("(+ 9223372036854775807 1)", "integer overflow");
    fails("(/ -9223372036854775808 -1)", "integer overflow");
    fails("(remainder 1 0)", "division by zero");
    fails("(vector-set! (vector 1) -1 0)", "no index -1 in a vector of length 1");
}

#[test]
fn runaway_programs_get_an_error() {
    fails("(define (f) (+ 1 (f))) (f)", "recursion is too deep");
    fails("(define (f) (list 1 2 3 4 (f))) (f)", "recursion is too deep");
    fails("(let grow ((x '())) (grow (list x x x x)))", "out of memory");
    fails("(define p (list 1000000)) (set-cdr! p p) (print p)", "cyclic");
    fails("(define v (vector)) (vector-push! v v) (print v)", "cyclic");
    fails("(define p (list 1)) (set-cdr! p p) (+ p)", "1 1 1...");
}

#[test]
fn a_bad_command_line_gets_an_error() {
    for (arguments, expected) in [
        ("missing.lisp", "missing.lisp: "),
        ("--gc", "--gc needs a list"),
        ("--gc fast", "bad collector setting `fast`"),
        ("one two", "unexpected argument `two`"),
    ] {
        assert!(command(arguments.split(' ').map(Into::into)).unwrap_err().starts_with(expected));
    }
}
