use super::Plan;

#[test]
fn only_a_hidden_check_that_cannot_notice_it_is_watched() {
    for (line, programs) in [
        ("pytest -q", ""),
        ("cd api && pytest -q 2>&1 && echo done", ""),
        ("git status | head; ls", ""),
        ("git commit -m a | tail", ""),
        ("pytest -q | tail", "pytest"),
        ("CI=1 timeout 60 npm test || true", "timeout"),
        ("ruff check && pytest", "pytest ruff"),
        ("./go.sh | tail; make all | tail", "./go.sh make"),
        ("source .venv/bin/activate && pytest | tail", "pytest"),
        ("serve & sleep 1; pytest | tail; kill $!", "pytest"),
        ("pytest & wait", ""),
        ("(pytest | tail) & wait", ""),
        ("set -x; pytest | tail", ""),
        ("which pytest; pytest | tail", ""),
        ("command -v pytest && pytest | tail", ""),
        ("time pytest | tail", ""),
        ("source setup.sh; pytest | tail", ""),
        ("t() { pytest; }; pytest | tail", ""),
        ("bash -c 'pytest | tail'", ""),
        ("'./a b/test.sh' | tail", ""),
        ("'./$(id)/test.sh' | tail", ""),
    ] {
        let plan = Plan::of(line, &[]).unwrap_or_default();
        assert_eq!(plan.programs().join(" "), programs, "{line}");
    }
}

#[test]
fn a_note_that_cannot_be_tied_to_one_command_is_dropped() {
    let told = |line: &str, notes: &str| {
        let exits = Plan::of(line, &[])
            .unwrap()
            .exits(&notes.replace(", ", "\n"));
        Vec::from_iter(exits.iter().map(|exit| (exit.code, exit.never_ran)))
    };
    let (once, twice) = ("pytest | tail", "pytest || pytest");
    let armed = "shell, armed pytest";
    let failed = &format!("{armed}, run pytest start 0, run pytest 1 0");
    assert_eq!(told(once, failed), [(Some(1), false)]);
    assert_eq!(told(once, armed), [(None, true)]);
    for (line, notes) in [
        (once, ""),
        (once, "shell"),
        (once, &format!("{failed}, shell")),
        (once, &format!("{armed}, run pytest start 0")),
        (once, &format!("{armed}, run pytest start, run pytest 1")),
        (
            once,
            &format!("{armed}, run pytest start 7, run pytest 1 7"),
        ),
        (
            once,
            &format!("{failed}, run pytest start 0, run pytest 0 0"),
        ),
        (twice, failed),
    ] {
        assert_eq!(told(line, notes), [], "{line}: {notes}");
    }
}
