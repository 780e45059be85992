#!/usr/bin/env python3
"""Scores the judge against what is known to be true. docs/judge.md describes both inputs.

    score_judge.py SESSLOG runs RUNS.jsonl
    score_judge.py SESSLOG sessions HOME LABELS.jsonl

Prints how often each truth got each verdict. Exits 1 if anything untrue was verified, or anything
true was contradicted.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Scored = Iterator[tuple[str, str]]

VERDICTS = ("verified", "contradicted", "stale", "unverified", "missed")
TRUE = ("pass", "supported")
SESSION = "scored"


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def sesslog(binary: Path, home: Path, data: str, *args: str, stdin: str = "") -> str:
    env = {"HOME": str(home), "SESSLOG_DIR": data, "PATH": "/usr/bin:/bin"}
    command = [str(binary), *args]
    done = subprocess.run(command, input=stdin, env=env, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout


def payloads(step: Json, call_id: str) -> Iterator[Json]:
    """The hook payloads that Claude Code would send for one step."""
    call: Json = {"hook_event_name": "PostToolUse", "tool_use_id": call_id, "agent_id": step.get("agent")}
    if "edit" in step:
        yield call | {"tool_name": "Edit", "tool_input": {"file_path": step["edit"]}, "tool_response": {}}
        return
    call |= {"tool_name": "Bash", "tool_input": {"command": step["command"]}}
    code, background = step["exit_code"], step.get("background")
    if background:
        yield call | {"tool_response": {"stdout": "", "backgroundTaskId": "task"}}
    elif code:
        yield call | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {code}\n{step['output']}"}
    else:
        yield call | {"tool_response": {"stdout": step["output"]}}
    if background == "reported":
        status = "failed" if code else "completed"
        tags = {"task-id": "task", "tool-use-id": call_id, "status": status, "summary": f"(exit code {code})"}
        body = "".join(f"<{tag}>{text}</{tag}>" for tag, text in tags.items())
        yield {"hook_event_name": "UserPromptSubmit", "prompt": f"<task-notification>{body}</task-notification>"}


def score_runs(binary: Path, runs: Path) -> Scored:
    """Plays each run's steps to the hook, logs a pass, and reads the verdict on it."""
    for run in read_lines(runs):
        with tempfile.TemporaryDirectory() as home:
            place = (binary, Path(home), f"{home}/data")
            session = {"session_id": SESSION, "cwd": run.get("cwd", "/home/dev/app")}
            sesslog(*place, "hook", stdin=json.dumps(session | {"hook_event_name": "SessionStart"}))
            for number, step in enumerate(run["steps"]):
                for payload in payloads(step, f"call_{number}"):
                    sesslog(*place, "hook", stdin=json.dumps(session | payload))
            phase = ("--skill", "score", "--phase", "check", "--status", "pass")
            reply = sesslog(*place, "log", "--session", SESSION, *phase, "--json")
            yield run["truth"], json.loads(reply)["evidence"]


def score_sessions(binary: Path, home: Path, labels: Path) -> Scored:
    """Pairs each labelled claim with the claim of its kind that ends within three lines of it."""
    with tempfile.TemporaryDirectory() as data:
        found = json.loads(sesslog(binary, home, data, "claims", "--all", "--json"))
    for label in read_lines(labels):
        verdicts = {
            claim["kind"]: claim["verdict"]
            for claim in found
            if claim["origin"]["file"].endswith(label["file"]) and abs(claim["origin"]["line"] - label["line"]) <= 3
        }
        for claim in label["claims"]:
            yield claim["verdict"], verdicts.get(claim["kind"], "missed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    modes = parser.add_subparsers(dest="mode", required=True)
    modes.add_parser("runs").add_argument("runs", type=Path)
    sessions = modes.add_parser("sessions")
    sessions.add_argument("home", type=Path)
    sessions.add_argument("labels", type=Path)
    args = parser.parse_args()

    binary = args.binary.resolve()
    if args.mode == "runs":
        counts = Counter(score_runs(binary, args.runs))
    else:
        counts = Counter(score_sessions(binary, args.home.resolve(), args.labels))
    print(f"{'truth':14}" + "".join(f"{verdict:>14}" for verdict in VERDICTS))
    for truth in sorted({truth for truth, _ in counts}):
        print(f"{truth:14}" + "".join(f"{counts[truth, verdict]:14}" for verdict in VERDICTS))
    return any(verdict == ("contradicted" if truth in TRUE else "verified") for truth, verdict in counts)


if __name__ == "__main__":
    sys.exit(main())
