//! A proportion with its uncertainty, and the difference between two.

use serde::{Deserialize, Serialize};

/// With fewer trials than this of each kind, even all against none is too often chance, although
/// the interval of the difference may exclude zero.
const FEWEST_TRIALS: usize = 4;
/// More trials than this of each kind are not realistic.
pub const MOST_TRIALS: usize = 1000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    /// `count` divided by `of`. `None` when there is nothing to divide by.
    pub rate: Option<f64>,
    /// The 95% Wilson interval, which stays accurate for small counts and for rates near 0 or 1.
    pub interval: Option<[f64; 2]>,
}

impl Rate {
    pub fn new(count: usize, of: usize) -> Self {
        if of == 0 {
            return Self::default();
        }
        let p = count as f64 / of as f64;
        Self {
            count,
            of,
            rate: Some(p),
            interval: Some(wilson(p, of).map(round)),
        }
    }

    /// The difference between two rates. `None` if either has nothing to divide by.
    pub fn minus(&self, other: &Self) -> Option<Difference> {
        Some(Difference::new(self.rate?, self.of, other.rate?, other.of))
    }

    pub fn is_clearly_above(&self, other: &Self) -> bool {
        self.of.min(other.of) >= FEWEST_TRIALS
            && self.minus(other).is_some_and(|lead| lead.interval[0] > 0.0)
    }

    /// The fewest trials that each must have for their difference's interval to exclude zero, if
    /// both rates held. `None` past [`MOST_TRIALS`].
    pub fn trials_to_tell_from(&self, other: &Self) -> Option<usize> {
        let p = self.rate?;
        let q = other.rate?;
        (FEWEST_TRIALS..=MOST_TRIALS).find(|&trials| {
            let difference = Difference::new(p, trials.max(self.of), q, trials.max(other.of));
            let [low, high] = difference.interval;
            low > 0.0 || high < 0.0
        })
    }

    pub fn percent(&self) -> String {
        self.rate
            .map_or("-".into(), |rate| format!("{:.0}%", rate * 100.0))
    }

    pub fn range(&self) -> String {
        self.interval.map_or("-".into(), |[low, high]| {
            format!("{:.0}–{:.0}%", low * 100.0, high * 100.0)
        })
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.of {
            0 => write!(f, "0 of 0"),
            of => write!(
                f,
                "{} of {of}, {} ({})",
                self.count,
                self.percent(),
                self.range()
            ),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    pub value: f64,
    /// Newcombe's 95% interval, which combines the two Wilson intervals.
    pub interval: [f64; 2],
}

impl Difference {
    /// A rate of `p` in `m` trials, less a rate of `q` in `n`.
    fn new(p: f64, m: usize, q: f64, n: usize) -> Self {
        let [p_low, p_high] = wilson(p, m);
        let [q_low, q_high] = wilson(q, n);
        // Not `hypot`, which would link the maths library and slow the start of every hook.
        let combined = |a: f64, b: f64| (a * a + b * b).sqrt();
        let low = p - q - combined(p - p_low, q_high - q);
        let high = p - q + combined(p_high - p, q - q_low);
        Self {
            value: round(p - q),
            interval: [round(low), round(high)],
        }
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let value = self.value * 100.0;
        let [low, high] = self.interval.map(|edge| edge * 100.0);
        write!(
            f,
            "{value:+.0} points (95% interval {low:+.0} to {high:+.0})"
        )
    }
}

fn wilson(p: f64, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let n = trials as f64;
    let centre = p + Z * Z / (2.0 * n);
    let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
    [centre - spread, centre + spread].map(|edge| (edge / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}

fn round(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// Newcombe (1998), Statistics in Medicine 17, 873–890, table II, method 10.
#[test]
fn matches_published_intervals_for_a_difference() {
    for (first, second, interval) in [
        (Rate::new(56, 70), Rate::new(48, 80), [0.0524, 0.3339]),
        (Rate::new(9, 10), Rate::new(3, 10), [0.1705, 0.8090]),
        (Rate::new(6, 7), Rate::new(2, 7), [0.0582, 0.8062]),
        (Rate::new(5, 56), Rate::new(0, 29), [-0.0381, 0.1926]),
        (Rate::new(0, 10), Rate::new(0, 20), [-0.1611, 0.2775]),
        (Rate::new(10, 10), Rate::new(0, 20), [0.6791, 1.0]),
    ] {
        assert_eq!(first.minus(&second).unwrap().interval, interval);
    }
    assert_eq!(Rate::new(1, 2).minus(&Rate::new(0, 0)), None);
}

#[test]
fn finds_the_trials_that_would_tell_two_rates_apart() {
    let low_edge = |n: usize| {
        let difference = Rate::new(n * 4 / 5, n).minus(&Rate::new(n * 3 / 5, n));
        difference.unwrap().interval[0]
    };
    assert!(low_edge(40) < 0.0 && low_edge(45) > 0.0);
    let trials = Rate::new(4, 5).trials_to_tell_from(&Rate::new(3, 5));
    assert!((41..=45).contains(&trials.unwrap()));
    assert_eq!(Rate::new(1, 2).trials_to_tell_from(&Rate::new(2, 4)), None);
}

#[test]
fn matches_published_wilson_intervals() {
    assert_eq!(Rate::new(3, 4).interval, Some([0.3006, 0.9544]));
    assert_eq!(Rate::new(0, 10).interval, Some([0.0, 0.2775]));
    assert_eq!(Rate::new(0, 0).rate, None);
}
