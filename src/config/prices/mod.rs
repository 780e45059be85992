//! List prices: the table that ships, and the user's `[[price]]` entries, which go before it.

mod names;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::model::{Billing, Tokens, Usage, Usd};
use crate::util::time::{DAY, Period, Time};

/// The table that `scripts/prices.py` writes. It is parsed on first use, so never in a hook.
static SHIPPED: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("table.toml")).expect("the tests read this table")
});

#[derive(Deserialize)]
struct Table {
    as_of: String,
    /// The price of a thousand searches.
    web_searches: Rate,
    #[serde(deserialize_with = "by_model")]
    price: HashMap<String, Vec<Price>>,
    /// The other names of the models in `price`.
    aliases: HashMap<String, String>,
}

fn by_model<'de, D: Deserializer<'de>>(list: D) -> Result<HashMap<String, Vec<Price>>, D::Error> {
    let mut models = HashMap::<_, Vec<_>>::new();
    for price in Vec::<Price>::deserialize(list)? {
        models.entry(price.model.clone()).or_default().push(price);
    }
    Ok(models)
}

fn as_key<'de, D: Deserializer<'de>>(name: D) -> Result<String, D::Error> {
    String::deserialize(name).map(|name| names::key(&name))
}

/// Holds only the user's entries, so it is cheap to make and to clone.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Prices(Arc<[Price]>);

/// Dollars for a million tokens. A reply that needs an absent rate has no price.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    #[serde(deserialize_with = "as_key")]
    model: String,
    /// The first and the last day on which it applies.
    since: Option<Day>,
    until: Option<Day>,
    input: Rate,
    output: Rate,
    cache_read: Option<Rate>,
    cache_write: Option<Rate>,
    cache_write_1h: Option<Rate>,
    /// `fast` and `us_only` multiply the price of all of a reply's tokens.
    fast: Option<Rate>,
    us_only: Option<Rate>,
    long: Option<LongContext>,
}

/// Multipliers for the whole of a request whose prompt has more tokens than `above`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct LongContext {
    above: u64,
    /// The multiplier for input tokens, cached or not.
    input: Rate,
    output: Rate,
}

/// What the table lacks for a reply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Missing {
    Model,
    /// The key that the model's entry would need.
    Rate(&'static str),
}

impl Prices {
    /// The date of the table that ships.
    pub fn as_of() -> &'static str {
        &SHIPPED.as_of
    }

    /// What a reply cost, at the prices of its own day, or else as its host recorded.
    pub fn of(&self, usage: &Usage) -> Result<Usd, Missing> {
        self.listed(usage)
            .or_else(|missing| usage.billing.recorded.ok_or(missing))
    }

    fn listed(&self, usage: &Usage) -> Result<Usd, Missing> {
        let model = usage.model.as_deref().ok_or(Missing::Model)?;
        let time = usage.ts.unwrap_or_else(Time::now);
        let mut billing = usage.billing;
        let in_fast_mode = || {
            billing.fast = true;
            self.find(model.strip_suffix("-fast")?, time)
        };
        let price = self.find(model, time).or_else(in_fast_mode);
        let tokens = price
            .ok_or(Missing::Model)?
            .of_tokens(usage.tokens, billing)?;
        let searches = f64::from(billing.web_searches) * SHIPPED.web_searches.0 / 1e3;
        Ok(Usd::from(tokens + searches))
    }

    /// The user's entry under any of a model's names, or else the table's.
    fn find(&self, model: &str, time: Time) -> Option<&Price> {
        let applies = |price: &&Price| price.applies_at(time);
        let own = |key: String| self.0.iter().filter(|it| it.model == key).find(applies);
        let shipped = |key: String| {
            let key = SHIPPED.aliases.get(&key).unwrap_or(&key);
            SHIPPED.price.get(key)?.iter().find(applies)
        };
        let own = (!self.0.is_empty()).then(|| names::keys(model).find_map(own));
        own.flatten()
            .or_else(|| names::keys(model).find_map(shipped))
    }
}

impl Price {
    fn applies_at(&self, time: Time) -> bool {
        let period = Period {
            since: self.since.map(|day| day.0),
            until: self.until.map(|day| day.0.plus(DAY)),
        };
        period.holds(Some(time))
    }

    fn of_tokens(&self, tokens: Tokens, billing: Billing) -> Result<f64, Missing> {
        let charge = |count: u64, rate: Option<Rate>, key| match rate {
            Some(rate) => Ok(count as f64 * rate.0 / 1e6),
            None if count == 0 => Ok(0.0),
            None => Err(Missing::Rate(key)),
        };
        let for_an_hour = billing.hour_cache_writes.min(tokens.cache_creation);
        let for_less = tokens.cache_creation - for_an_hour;
        let mut input = charge(tokens.input, Some(self.input), "input")?
            + charge(tokens.cache_read, self.cache_read, "cache_read")?
            + charge(for_less, self.cache_write, "cache_write")?
            + charge(for_an_hour, self.cache_write_1h, "cache_write_1h")?;
        let mut output = charge(tokens.output, Some(self.output), "output")?;
        let prompt = billing.prompt.unwrap_or(tokens.prompt());
        if let Some(long) = self.long.as_ref().filter(|long| prompt > long.above) {
            input *= long.input.0;
            output *= long.output.0;
        }
        let mut dollars = input + output;
        if billing.fast {
            dollars *= self.fast.ok_or(Missing::Rate("fast"))?.0;
        }
        if let Some(surcharge) = self.us_only.filter(|_| billing.us_only) {
            dollars *= surcharge.0;
        }
        Ok(dollars)
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Rate(f64);

impl TryFrom<f64> for Rate {
    type Error = &'static str;

    fn try_from(rate: f64) -> Result<Self, Self::Error> {
        let is_sound = rate.is_finite() && rate >= 0.0;
        is_sound
            .then_some(Self(rate))
            .ok_or("a price must be a number, 0 or more")
    }
}

/// The start of a day in UTC. It is written with or without quotes.
#[derive(Debug, Clone, Copy)]
struct Day(Time);

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let date = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            toml::Value::Datetime(date) => date.to_string(),
            _ => String::new(),
        };
        Time::from_rfc3339(&format!("{date}T00:00:00Z"))
            .map(Self)
            .ok_or_else(|| D::Error::custom("expected a date such as 2026-03-01"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A reply with this much input, and a million tokens of output.
    fn reply(model: &str, day: &str, input: u64) -> Usage {
        Usage {
            ts: Time::from_rfc3339(&format!("{day}T23:59:59Z")),
            model: Some(model.into()),
            tokens: Tokens {
                input,
                output: 1_000_000,
                ..Tokens::default()
            },
            ..Usage::default()
        }
    }

    fn dollars(usage: &Usage) -> Result<f64, Missing> {
        Prices::default().of(usage).map(f64::from)
    }

    fn own(entries: &str) -> Result<Prices, toml::de::Error> {
        let mut table: toml::Table = toml::from_str(&format!("price = [{entries}]"))?;
        table.remove("price").unwrap().try_into()
    }

    #[test]
    fn knows_a_model_however_it_is_spelt_and_never_by_a_part_of_its_name() {
        let price = |model| dollars(&reply(model, "2026-12-01", 0)).ok();
        for (model, expected) in [
            ("claude-sonnet-4-5-20250929", Some(15.0)),
            ("claude-sonnet-4-5-20250929[1m]", Some(15.0)),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", Some(15.0)),
            ("global.anthropic.claude-opus-4-6-v1", Some(25.0)),
            ("claude-opus-4-1@20250805", Some(75.0)),
            ("anthropic/Claude-Opus-4.5", Some(25.0)),
            ("claude-3-5-haiku-latest", Some(4.0)),
            ("openai/gpt-5.2-2025-12-11", Some(14.0)),
            ("claude-opus-4.6-1m", Some(25.0)),
            ("claude-opus-4.7-1m-internal", Some(25.0)),
            ("claude-opus-4.7-xhigh", Some(25.0)),
            ("claude-opus-5.5-fast", Some(40.0)),
            ("claude-4.5-haiku", Some(5.0)),
            ("claude-sonnet-5-6", Some(10.0)),
            ("gpt-5-mini", Some(2.0)),
            ("gpt-5.1-codex-max", Some(10.0)),
            ("models/gemini-3.1-pro-preview-customtools", Some(12.0)),
            ("gpt-5.3-codex-spark", None),
            ("claude-opus-4-9", None),
            ("é-v1", None),
            ("", None),
        ] {
            assert_eq!(price(model), expected, "{model}");
        }
    }

    #[test]
    fn goes_by_the_day_and_the_size_of_the_request() {
        for (model, day, input, expected) in [
            ("gpt-5.6-sol", "2026-08-20", 0, 30.0),
            ("gpt-5.6-sol", "2026-08-21", 0, 20.0),
            ("gpt-5.6-sol", "2026-11-30", 0, 20.0),
            ("gpt-5.6-sol", "2026-12-01", 0, 30.0),
            ("gpt-5.5", "2026-12-01", 272_000, 31.36),
            ("gpt-5.5", "2026-12-01", 300_000, 48.0),
            ("claude-sonnet-4-5", "2026-04-30", 300_000, 24.3),
            ("claude-sonnet-4-6", "2026-03-12", 300_000, 24.3),
            ("claude-sonnet-4-6", "2026-03-13", 300_000, 15.9),
            ("gemini-3.8-flash", "2026-12-31", 0, 3.75),
            ("gemini-3.8-flash", "2027-01-01", 0, 7.5),
            ("claude-haiku-5-5", "2026-12-01", 200_000, 2.6),
            ("claude-opus-4-6", "2026-12-01", 900_000, 29.5),
        ] {
            let usage = reply(model, day, input);
            assert_eq!(dollars(&usage), Ok(expected), "{model} {day} {input}");
        }
    }

    #[test]
    fn charges_for_how_a_reply_was_served() {
        let price = |model, change: fn(&mut Billing)| {
            let mut usage = reply(model, "2026-12-01", 0);
            usage.tokens.cache_creation = 1_000_000;
            change(&mut usage.billing);
            dollars(&usage)
        };
        let opus = |change| price("claude-opus-5-5", change);
        assert_eq!(opus(|_| {}), Ok(25.0));
        assert_eq!(opus(|it| it.hour_cache_writes = 500_000), Ok(26.5));
        assert_eq!(opus(|it| it.fast = true), Ok(50.0));
        assert_eq!(opus(|it| it.us_only = true), Ok(27.5));
        assert_eq!(opus(|it| it.web_searches = 100), Ok(26.0));
        assert_eq!(price("gpt-6-sol", |it| it.prompt = Some(9)), Ok(12.5));
        let haiku = |change| price("claude-haiku-4-5", change);
        assert_eq!(haiku(|it| it.us_only = true), Ok(6.25));
        assert_eq!(haiku(|it| it.fast = true), Err(Missing::Rate("fast")));
    }

    #[test]
    fn a_hosts_own_figure_counts_only_where_there_is_no_price() {
        let price = |model, fast| {
            let mut usage = reply(model, "2026-12-01", 0);
            usage.billing.fast = fast;
            usage.billing.recorded = Usd::recorded(0.5);
            dollars(&usage)
        };
        assert_eq!(price("claude-haiku-4-5", false), Ok(5.0));
        assert_eq!(price("claude-haiku-4-5", true), Ok(0.5));
        assert_eq!(price("acme-large", false), Ok(0.5));
    }

    #[test]
    fn every_name_in_the_table_has_a_price_on_every_day() {
        for name in SHIPPED.price.keys().chain(SHIPPED.aliases.keys()) {
            assert!(dollars(&reply(name, "2020-01-01", 0)).is_ok(), "{name}");
        }
    }

    #[test]
    fn the_users_entries_go_first_on_the_days_that_they_cover() {
        let prices = own("{ model = 'gpt-5', since = 2026-06-01, input = 1, output = 2 }").unwrap();
        let price = |day| prices.of(&reply("azure/gpt-5", day, 0)).map(f64::from);
        assert_eq!(price("2026-05-31"), Ok(10.0));
        assert_eq!(price("2026-06-01"), Ok(2.0));
        let prices = own("{ model = 'GPT-4o', input = 1, output = 2 }").unwrap();
        let dated = reply("gpt-4o-2024-05-13", "2026-06-01", 0);
        assert_eq!(prices.of(&dated).map(f64::from), Ok(2.0));
        for bad in ["input = -1", "input = nan", "input = 1, since = 'May'"] {
            assert!(own(&format!("{{ model = 'm', output = 1, {bad} }}")).is_err());
        }
    }
}
