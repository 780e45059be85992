//! Numbers, written for people.

/// "1 session", "2 sessions", "3 repositories".
pub fn count(n: usize, noun: &str) -> String {
    match (n, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with(['a', 'e']) => format!("{n} {stem}ies"),
        _ if noun.ends_with(['s', 'x']) => format!("{n} {noun}es"),
        _ => format!("{n} {noun}s"),
    }
}

/// 950, 12.3k, 4.5M.
pub fn amount(n: u64) -> String {
    match n {
        0..1_000 => n.to_string(),
        1_000..100_000 => format!("{:.1}k", n as f64 / 1e3),
        100_000..1_000_000 => format!("{}k", n / 1000),
        1_000_000..1_000_000_000 => format!("{:.1}M", n as f64 / 1e6),
        _ => format!("{:.1}G", n as f64 / 1e9),
    }
}

/// What follows a count of failures: ", 3 unknown", or nothing if every result is known.
pub fn and_unknown(results: usize) -> String {
    match results {
        0 => String::new(),
        _ => format!(", {results} unknown"),
    }
}
