"""Loads exports into ClickHouse's engine, and prints the answers to the shipped queries."""
import json
import sys
from pathlib import Path

from chdb.session import Session

queries, *exports = map(Path, sys.argv[1:])
session = Session()
session.query((queries / "schema.sql").read_text())
session.query("SET output_format_json_quote_64bit_integers = 0")
session.query("SET input_format_skip_unknown_fields = 0")
for export in exports:
    session.query(
        "INSERT INTO sesslog_events SETTINGS date_time_input_format = 'best_effort' "
        f"FORMAT JSONEachRow {export.read_text()}"
    )
answers = {}
for name in ["pass_rates", "recurring_failures"]:
    result = session.query((queries / f"{name}.sql").read_text(), "JSON")
    answers[name] = json.loads(result.bytes())["data"]
print(json.dumps(answers))
