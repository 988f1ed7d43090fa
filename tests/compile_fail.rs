//! Misuse that must not compile. `TRYBUILD=overwrite` rewrites the expected errors in `ui/`.

#[test]
fn misuse_is_rejected() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
