//! A proportion with its uncertainty.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    /// `None` when there is nothing to divide by.
    pub rate: Option<f64>,
    /// The 95% Wilson interval, which stays accurate for small counts and for rates near 0 or 1.
    pub interval: Option<[f64; 2]>,
}

impl Rate {
    pub fn new(count: usize, of: usize) -> Self {
        if of == 0 {
            return Self::default();
        }
        const Z: f64 = 1.959_963_984_540_054;
        let n = of as f64;
        let p = count as f64 / of as f64;
        let centre = p + Z * Z / (2.0 * n);
        let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |edge: f64| ((edge / (1.0 + Z * Z / n)).clamp(0.0, 1.0) * 1e4).round() / 1e4;
        Self {
            count,
            of,
            rate: Some(p),
            interval: Some([bound(centre - spread), bound(centre + spread)]),
        }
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

#[test]
fn matches_published_wilson_intervals() {
    assert_eq!(Rate::new(3, 4).interval, Some([0.3006, 0.9544]));
    assert_eq!(Rate::new(0, 10).interval, Some([0.0, 0.2775]));
    assert_eq!(Rate::new(0, 0).rate, None);
}
