#!/usr/bin/env python3
"""Writes src/config/prices/table.toml from the installed genai-prices package."""

import re
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from importlib.metadata import distribution
from pathlib import Path

from genai_prices import types
from genai_prices.data import providers

TABLE = Path(__file__).resolve().parent.parent / "src/config/prices/table.toml"

# The first to have a name prices it, so the makers come before those who also resell.
PROVIDERS = [
    "anthropic", "openai", "x-ai", "mistral", "moonshotai", "zai", "minimax", "google",
    "github-copilot",
]
# Models that drive no coding agent, and open weights, whose price depends on who serves them.
LEFT_OUT = re.compile(
    r"embed|tts|image|audio|realtime|transcri|live|ocr|voxtral|robotics|vision|search|banana|omni"
    r"|davinci|babbage|curie|^ada|gpt-3|oss|gemma|llama|maas|[:/]|\.ft"
)
# The data set has no rates for these. The first two are ccusage's, and the last is LiteLLM's.
FAST = {"claude-opus-4-6": Decimal(6), "claude-opus-4-7": Decimal(6)}
US_ONLY, US_ONLY_SINCE_CLAUDE = Decimal("1.1"), (4, 6)

Rate = Decimal | types.TieredPrices


class Unfit(Exception):
    """The table has no way to say how this model is priced."""


def key(name: str) -> str:
    """A name as sesslog looks it up."""
    return name.lower().replace(".", "-")


def spellings(clause: types.MatchLogic) -> Iterator[str]:
    """The names that a clause spells out. sesslog itself takes off dates and the like."""
    match clause:
        case types.ClauseOr(or_=parts) | types.ClauseAnd(and_=parts):
            for part in parts:
                yield from spellings(part)
        case types.ClauseEquals(name) | types.ClauseStartsWith(name) | types.ClauseContains(name):
            if not re.search(r"-20\d\d|[-@]$", name) and not LEFT_OUT.search(name):
                yield name


def base(rate: Rate) -> Decimal:
    return rate.base if isinstance(rate, types.TieredPrices) else rate


def number(value: Decimal) -> str:
    return f"{round(value, 9).normalize():f}"


def step(rate: Rate) -> tuple[int, Decimal] | None:
    """The size of prompt above which a rate rises, and by what factor."""
    if not isinstance(rate, types.TieredPrices):
        return None
    if len(rate.tiers) != 1:
        raise Unfit("several tiers")
    return rate.tiers[0].start, rate.tiers[0].price / rate.base


def rates(prices: types.ModelPrice) -> dict[str, str]:
    given = vars(prices)
    if not given.get("input_mtok") or not given.get("output_mtok"):
        raise Unfit("no price for tokens")
    # In the data set, cached tokens with no rate of their own cost what other input does.
    found: dict[str, Rate] = {
        name: given["input_mtok"] if given.get(f"{name}_mtok") is None else given[f"{name}_mtok"]
        for name in ("input", "output", "cache_read", "cache_write")
    }
    if hour := given.get("cache_write_1h_mtok"):
        found["cache_write_1h"] = hour
    fields = {name: number(base(rate)) for name, rate in found.items()}
    output = step(found.pop("output"))
    match list({step(rate) for rate in found.values()}), output:
        case [None], None:
            pass
        case [(above, more_in)], (start, more_out) if start == above:
            factors = f"input = {number(more_in)}, output = {number(more_out)}"
            fields["long"] = f"{{ above = {above}, {factors} }}"
        case _:
            raise Unfit("tiers that differ between rates")
    return fields


def multipliers(model: types.ModelInfo) -> dict[str, str]:
    """A variant's date is when the data set first noted it, so today's factor serves for all days."""
    now = datetime.combine(date.today(), time(), UTC)
    standard = base(model.get_prices(now).output_mtok)
    fast = base(model.get_prices(now, {"speed": "fast", "service_tier": "priority"}).output_mtok)
    fields = {}
    if factor := (fast / standard if fast != standard else FAST.get(model.id)):
        fields["fast"] = number(factor)
    version = re.fullmatch(r"claude-[a-z]+-(\d+)(?:-(\d+))?", model.id)
    if version and (int(version[1]), int(version[2] or 0)) >= US_ONLY_SINCE_CLAUDE:
        fields["us_only"] = number(US_ONLY)
    return fields


def entries(model: types.ModelInfo) -> list[str]:
    """One for each change of price, the latest first."""
    periods = model.prices
    if not isinstance(periods, list):
        periods = [types.ConditionalPrice(prices=periods)]
    lines: list[str] = []
    before = None
    for period in periods:
        if isinstance(period.constraint, types.TimeOfDateConstraint):
            raise Unfit("prices by the hour")
        fields = rates(period.prices) | multipliers(model)
        if fields != before:
            since = {"since": str(period.constraint.start_date)} if lines and period.constraint else {}
            row = {"model": f'"{key(model.id)}"'} | since | fields
            lines.insert(0, "  { " + ", ".join(f"{k} = {v}" for k, v in row.items()) + " },")
        before = fields
    return lines


def main() -> None:
    by_id = {provider.id: provider for provider in providers}
    rows: list[str] = []
    names: dict[str, str] = {}
    for provider in (by_id[name] for name in PROVIDERS):
        rows.append(f"  # {provider.name}")
        for model in provider.models:
            own = key(model.id)
            if own in names or LEFT_OUT.search(model.id):
                continue
            try:
                rows += entries(model)
            except Unfit as reason:
                print(f"left out {provider.id}/{model.id}: {reason}", file=sys.stderr)
                continue
            names[own] = own
            for name in spellings(model.match):
                if provider.find_model(name) is model:
                    names.setdefault(key(name), own)

    searches = (vars(model.get_prices(datetime.now(UTC))) for model in by_id["anthropic"].models)
    [search_fee] = {prices.get("web_searches_kcount") for prices in searches} - {None}
    source = distribution("genai-prices")
    licence = source.read_text("licenses/LICENSE") or sys.exit("the package has no licence")
    lines = [
        "# API list prices in US dollars for a million tokens. Do not edit: scripts/prices.py wrote",
        f"# this from genai-prices {source.version} (https://github.com/pydantic/genai-prices).",
        "#",
        *(f"# {line}".rstrip() for line in licence.splitlines()),
        "",
        f'as_of = "{date.today()}"',
        f"web_searches = {search_fee}",
        "",
        "price = [",
        *rows,
        "]",
        "",
        "[aliases]",
        *(f'"{name}" = "{own}"' for name, own in sorted(names.items()) if name != own),
    ]
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
