//! The names under which hosts and gateways record a model.

/// What may follow a model's own name. A `#` stands for any digit.
const ENDINGS: &[&str] = &[
    // A revision or a date.
    "-v#:#",
    "-v#",
    "-########",
    "-####-##-##",
    "-##-####",
    "-##-##",
    "-00#",
    "-latest",
    // A window, an effort or an audience, at the same rates.
    "-#m",
    "-###k",
    "-low",
    "-medium",
    "-high",
    "-xhigh",
    "-thinking",
    "-customtools",
    "-internal",
];

/// The form in which names are compared. Gateways write a version as 4.5 or as 4-5.
pub fn key(name: &str) -> String {
    name.to_ascii_lowercase().replace('.', "-")
}

/// The keys that a recorded name may have a price under, the most exact first.
pub fn keys(recorded: &str) -> impl Iterator<Item = String> {
    let shorter = |name: &String| ENDINGS.iter().find_map(|end| without_ending(name, end));
    let plain = std::iter::once_with(|| key(without_provider(recorded)))
        .flat_map(move |name| std::iter::successors(Some(name), shorter));
    std::iter::once(key(recorded)).chain(plain)
}

/// A name without its provider and region, or a `[1m]` or `@date` after it.
fn without_provider(recorded: &str) -> &str {
    let name = recorded.rsplit('/').next().unwrap_or(recorded);
    let mut name = name.split(['[', '@']).next().unwrap_or(name);
    while let Some((provider, rest)) = name.split_once('.')
        && !provider.contains(|c: char| c.is_ascii_digit())
    {
        name = rest;
    }
    name
}

fn without_ending(name: &str, ending: &str) -> Option<String> {
    let fits = |(byte, wanted): (u8, u8)| byte == wanted || wanted == b'#' && byte.is_ascii_digit();
    let (start, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    let has_it = end.bytes().zip(ending.bytes()).all(fits);
    has_it.then(|| start.to_owned())
}
