//! Sizes as people type them.

/// The bytes in a size such as `800K`, `1.5 MB` or `2GiB`. K, M and G are always powers of 1024.
pub fn parse(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as 800K, 500M or 2G";
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &text[number.len()..];
    let number: f64 = number.trim().parse().map_err(|_| EXPECTED)?;
    if unit.contains(|c| !"KMGIBkmgib".contains(c)) {
        return Err(EXPECTED);
    }
    // Printing the number again turns `.5` and `+5` into forms that the library reads.
    parse_size::Config::new()
        .with_binary()
        .parse_size(format!("{number}{unit}"))
        .map_err(|_| EXPECTED)
}

#[test]
fn units_are_powers_of_1024_and_nonsense_is_refused() {
    for (text, bytes) in [
        ("0", 0),
        ("+12B", 12),
        ("800K", 800 << 10),
        ("1.5 mb", 3 << 19),
        (".5G", 1 << 29),
        ("2GiB", 2 << 30),
    ] {
        assert_eq!(parse(text), Ok(bytes), "{text}");
    }
    for bad in ["", "K", "-1M", "1T", "1e", "1KM", "1 0", "lots"] {
        assert!(parse(bad).is_err(), "{bad}");
    }
}
