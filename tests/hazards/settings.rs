//! Settings as text: what they mean, and how mistakes are reported.

use std::time::Duration;

use mmgc::Config;

use crate::support::*;

#[test]
fn text_means_the_same_as_the_builder() {
    let new = Config::new;
    for (text, expected) in [
        ("", new()),
        (" stress , verify ,", new().stress(true).verify(true)),
        ("pause=1.5ms", new().pause_target(Duration::from_micros(1500))),
        ("pause=2µs,throughput", new().throughput()),
        ("throughput,pause=0ns", new().pause_target(Duration::ZERO)),
        ("nursery = 4k,reserve=1.5GiB", new().nursery(4096).reserve(1536 * MIB)),
        ("quantum=7,growth=2", new().quantum(7).growth(2.0)),
        ("mask=0xffffffffffff", new().pointer_mask((1 << 48) - 1)),
    ] {
        assert_eq!(text.parse(), Ok(expected), "{text}");
    }
}

#[test]
fn an_error_names_the_setting_and_what_was_expected() {
    for (setting, hint) in [
        ("nursey=1M", "the settings are"),
        ("nursery", "a size"),
        ("nursery=-1", "a size"),
        ("reserve=1X", "a size"),
        ("pause=5", "a time"),
        ("growth=NaN", "a ratio"),
        ("quantum=1.5", "a count"),
        ("mask=xyz", "hexadecimal"),
        ("stress=1", "no value"),
    ] {
        let error = format!("verify,{setting}").parse::<Config>().unwrap_err().to_string();
        assert!(error.contains(&format!("`{setting}`")) && error.contains(hint), "{error}");
    }
}

#[test]
fn extreme_values_give_a_working_heap() {
    for settings in
        ["nursery=0,quantum=0,growth=0,pause=0s,mask=0", "nursery=1e30,growth=1e300,pause=1e30s"]
    {
        run(&mut heap(settings), |mu| {
            let kept = list(mu, 5000);
            assert!(mu.collect());
            churn(mu, MIB);
            assert_list(kept, 5000);
        });
    }
}
