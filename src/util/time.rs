//! Instants as the log stores them, and dates as people type them.

use std::fmt;
use std::str::FromStr;
use std::time::SystemTime;

use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, civil};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Milliseconds since 1970. Written as RFC 3339 in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// A span of days starts on the hour, so that a command run twice covers the same period.
    pub fn ago(millis: i64) -> Self {
        let then = Self::now().0.saturating_sub(millis).max(0);
        Self(if millis >= DAY {
            then - then % HOUR
        } else {
            then
        })
    }

    pub fn from_rfc3339(text: &str) -> Option<Self> {
        text.parse::<Timestamp>()
            .ok()
            .map(|time| Self(time.as_millisecond()))
    }

    pub fn plus(self, millis: i64) -> Self {
        Self(self.0.saturating_add(millis))
    }

    pub fn since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// Formats in the user's time zone, with `strftime` directives.
    pub fn local(self, format: &str) -> String {
        self.timestamp()
            .to_zoned_datetime(TimeZone::system())
            .strftime(format)
            .to_string()
    }

    /// The time of day if it is today's, and otherwise the date.
    pub fn brief(self) -> String {
        let date = self.local("%Y-%m-%d");
        if date == Self::now().local("%Y-%m-%d") {
            self.local("%H:%M")
        } else {
            date
        }
    }

    /// The local midnight that began its week, on a Monday.
    pub fn start_of_week(self) -> Self {
        self.days_back(|date| date.weekday().to_monday_zero_offset())
    }

    pub fn start_of_month(self) -> Self {
        self.days_back(|date| date.day() - 1)
    }

    fn days_back(self, days: fn(civil::Date) -> i8) -> Self {
        let zone = TimeZone::system();
        let date = self.timestamp().to_zoned_datetime(zone.clone()).date();
        let first = date.saturating_sub(Span::new().days(days(date)));
        let midnight = civil::DateTime::from(first).to_zoned_datetime(zone);
        midnight.map_or(self, |it| Self(it.timestamp().as_millisecond()))
    }

    pub fn utc(self, format: &str) -> String {
        self.timestamp().strftime(format).to_string()
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(
            time.duration_since(SystemTime::UNIX_EPOCH)
                .map_or(0, |since| since.as_millis() as i64),
        )
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::from_rfc3339(&text).ok_or_else(|| serde::de::Error::custom("not an RFC 3339 time"))
    }
}

/// A point in time typed on the command line: a date, a date and time, or a span before now.
#[derive(Debug, Clone, Copy)]
pub struct When {
    pub start: Time,
    /// Differs from `start` for a bare date, so that `--until` takes in that whole day.
    pub end: Time,
}

impl FromStr for When {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let instant = |time| Self {
            start: time,
            end: time,
        };
        let local = |time: civil::DateTime| {
            time.to_zoned_datetime(TimeZone::system())
                .ok()
                .map(|zoned| Time(zoned.timestamp().as_millisecond()))
        };
        let date = || {
            let today = || {
                Time::now()
                    .timestamp()
                    .to_zoned_datetime(TimeZone::system())
                    .date()
            };
            let (time, has_clock): (civil::DateTime, _) = match text.to_lowercase().as_str() {
                "today" => (today().into(), false),
                "yesterday" => (today().yesterday().ok()?.into(), false),
                _ => (text.parse().ok()?, text.contains(['T', 't', ' '])),
            };
            let end = if has_clock {
                time
            } else {
                time.tomorrow().ok()?
            };
            Some(Self {
                start: local(time)?,
                end: local(end)?,
            })
        };
        span(text)
            .map(|millis| instant(Time::ago(millis)))
            .or_else(|| Time::from_rfc3339(text).map(instant))
            .or_else(date)
            .ok_or_else(|| {
                "expected a date (today, yesterday, 2026-03-01, 2026-03-01T14:30) \
                 or a span (90m, 12h, 14d, 8w, 6mo)"
                    .into()
            })
    }
}

/// Milliseconds in a span such as `90m` or `6mo`. A day is 24 hours, a month 30 days, a year 365.
fn span(text: &str) -> Option<i64> {
    // jiff would also read a time of day, such as 14:30:00, as a span.
    if text.contains(':') {
        return None;
    }
    let span = text
        .parse::<Span>()
        .ok()
        .filter(|span| !span.is_negative())?;
    let days = i64::from(span.get_years()) * 365 + i64::from(span.get_months()) * 30;
    let rest = span
        .years(0)
        .months(0)
        .to_duration(SpanRelativeTo::days_are_24_hours());
    Some(days * DAY + i64::try_from(rest.ok()?.as_millis()).ok()?)
}

/// The time from `since` up to but not including `until`. A missing end is open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl Period {
    /// An unknown time is only inside a period that has no ends.
    pub fn holds(&self, time: Option<Time>) -> bool {
        self.overlaps(time, time)
    }

    pub fn overlaps(&self, first: Option<Time>, last: Option<Time>) -> bool {
        self.since
            .is_none_or(|since| last.is_some_and(|last| last >= since))
            && self
                .until
                .is_none_or(|until| first.is_some_and(|first| first < until))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let day = |time: Time| time.local("%Y-%m-%d");
        match (
            self.since.map(day),
            self.until.map(|until| day(until.plus(-1))),
        ) {
            (Some(since), Some(until)) => write!(f, "{since} to {until}"),
            (Some(since), None) => write!(f, "since {since}"),
            (None, Some(until)) => write!(f, "up to {until}"),
            (None, None) => write!(f, "all time"),
        }
    }
}

/// A length of time, to the precision that a person cares about.
pub fn duration(millis: u64) -> String {
    let seconds = millis / 1000;
    match seconds {
        0 => format!("{millis}ms"),
        1..60 => format!("{:.1}s", millis as f64 / 1000.0),
        60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn always_writes_milliseconds() {
        assert_eq!(Time(1_000).to_string(), "1970-01-01T00:00:01.000Z");
    }

    #[test]
    fn spans_have_fixed_lengths() {
        for (text, millis) in [
            ("0s", 0),
            ("30s", 30_000),
            ("6m", 6 * MINUTE),
            ("36h", 36 * HOUR),
            ("014d", 14 * DAY),
            ("8w", 56 * DAY),
            ("6mo", 180 * DAY),
            ("1y2mo3m", 425 * DAY + 3 * MINUTE),
            ("4y", 4 * 365 * DAY),
        ] {
            assert_eq!(span(text), Some(millis), "{text}");
        }
        for bad in ["14", "-1d", "6M", "14:30:00"] {
            assert_eq!(span(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_bare_date_covers_its_day_and_nonsense_is_refused() {
        let day: When = "2026-01-15".parse().unwrap();
        assert_eq!(day.end.since(day.start), DAY);
        for bad in ["", "d", "14x", "2026-13-01", "99999999999999999999d", "é"] {
            assert!(bad.parse::<When>().is_err(), "{bad}");
        }
    }
}
