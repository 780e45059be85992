"""Runs each .sql file and loads each export in ClickHouse's engine. Prints the queries' answers."""
import json
import sys
from pathlib import Path

from chdb.session import Session

session = Session()
session.query("SET output_format_json_quote_64bit_integers = 0")
answers: dict[str, object] = {}
for step in map(Path, sys.argv[1:]):
    if step.suffix == ".jsonl":
        session.query(
            "INSERT INTO sesslog_events SETTINGS date_time_input_format = 'best_effort' "
            f"FORMAT JSONEachRow {step.read_text()}"
        )
    elif answer := session.query(step.read_text(), "JSON").bytes():
        answers[step.stem] = json.loads(answer)["data"]
print(json.dumps(answers))
