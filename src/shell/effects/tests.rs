use super::*;
use crate::shell::parse;

fn call(line: &str) -> ToolCall {
    ToolCall {
        command: Some(line.into()),
        outcome: Outcome::Ok,
        ..ToolCall::default()
    }
}

fn described(call: &ToolCall) -> String {
    let describe = |(_, change)| match change {
        Change::Writes(files) => files.join(" "),
        Change::Removes(files) => format!("removes {}", files.join(" ")),
        Change::NewWorktree(path) => format!("worktree {path}"),
        other => format!("{other:?}"),
    };
    let changes = changes(call, &parse(call.command.as_deref().unwrap()));
    changes
        .into_iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn each_command_has_its_change() {
    for (line, expected) in [
        (
            "git stash -q; git stash list; git stash apply",
            "Stash, StashPop",
        ),
        (
            "git pull; git switch -; git checkout -b fix other",
            "Tree, Tree, Tree",
        ),
        (
            "git checkout v1.2; git reset --hard; gh pr checkout 3",
            "Tree, Tree, Tree",
        ),
        (
            "git checkout main -- a.py; git restore -s main b.py",
            "a.py, b.py",
        ),
        (
            "git -C ../lib merge x; git -C ../lib rm a.py",
            "../lib, removes ../lib/a.py",
        ),
        ("git worktree add -b fix ../fix main", "worktree ../fix"),
        (
            "npm i left-pad; uv pip install x; go mod tidy",
            "Installs(None), Installs(None), Installs(None)",
        ),
        (
            "tar xzf a.tgz; tar -xf a.tar -C /opt/x; unzip a.zip -d lib",
            "Tree, /opt/x, lib",
        ),
        (
            "rm -rf a.py dist; mv a.md docs/; cp a b c",
            "removes a.py, a.md docs/a.md, c/a c/b",
        ),
        (
            "sed -i '' -e s/a/b/ -e s/c/d/ a.py; patch -p1 < x.diff",
            "a.py, Tree",
        ),
        ("for f in *.py; do sed -i s/a/b/ $f; done", "Tree"),
        ("F=src; echo 1 > $F/a.py", "src/a.py"),
        (
            "Set-Content -Value x -path a.py; Remove-Item b.py -Force",
            "a.py, removes b.py",
        ),
        (
            "Copy-Item a.py -Destination b.py; echo x | Out-File c.py",
            "b.py, c.py",
        ),
        (
            "eslint --fix .; npm run lint:fix; python codemod.py",
            "Possible, Possible, Possible",
        ),
        (
            "python -c \"p='README.md'; open(p, 'w').write(s)\"",
            "README.md",
        ),
        ("node -e 'fs.writeFileSync(dir + name, s)'", "Tree"),
    ] {
        assert_eq!(described(&call(line)), expected, "{line}");
    }
}

#[test]
fn these_are_no_edits() {
    for line in [
        "git checkout -b fix; git add -A; git commit -m x; git push; git fetch; git reset a.py",
        "git restore --staged a.py; git apply --check x.diff; git rm --cached a.py",
        "npm i -g tsx; cargo install just; pip list; pip install --dry-run x",
        "cargo fmt; prettier --write .; npm run format; ruff format .; gofmt -w .",
        "git diff > change.patch; make > test-output.txt 2>/dev/null; cp a.py build/",
        "touch a.py; mkdir x; chmod +x a.sh; tar czf x.tgz src; unzip -l a.zip",
        "[[ b > a ]]; (( n > 1 )); find . -name '*.pyc' -delete; grep fix a.py",
    ] {
        assert_eq!(described(&call(line)), "", "{line}");
    }
}

#[test]
fn a_command_that_failed_or_never_ran_changes_nothing() {
    for (line, error, summary, expected) in [
        ("git pull", "fatal: no remote", None, ""),
        (
            "git pull && git push",
            "There is no tracking information",
            None,
            "",
        ),
        ("git merge x", "CONFLICT (content): a.py", None, "Tree"),
        (
            "git stash && pytest && git stash pop",
            "",
            Some("1 failed"),
            "Stash",
        ),
        (
            "git stash && pytest; git stash pop; false",
            "",
            Some("1 failed"),
            "Stash, StashPop",
        ),
        ("pytest && echo 1 > a.py", "", None, ""),
        ("sed -i s/a/b/ a.py && pytest", "", Some("1 failed"), "a.py"),
        ("./build > a.py", "", None, "a.py"),
    ] {
        let failed = ToolCall {
            outcome: Outcome::Error,
            error: Some(error.into()),
            summary: summary.map(Into::into),
            ..call(line)
        };
        assert_eq!(described(&failed), expected, "{line}");
    }
}

#[test]
fn a_pull_that_was_up_to_date_changes_nothing() {
    let after = |line, output| {
        let summary = no_change_note(output).map(Into::into);
        described(&ToolCall {
            summary,
            ..call(line)
        })
    };
    assert_eq!(after("git pull", "Already up to date."), "");
    assert_eq!(
        after("git rebase main", "Current branch fix is up to date."),
        ""
    );
    assert_eq!(
        after("git switch x", "Your branch is up to date with 'origin/x'."),
        "Tree"
    );
    assert_eq!(
        after("git switch x; git pull", "Already up to date."),
        "Tree, Tree"
    );
}

#[test]
fn a_script_that_writes_only_scratch_files_is_no_edit() {
    assert!(!inline::writes_files(
        "out = Path('/tmp/x')\nout.write_text(s)"
    ));
    assert!(inline::writes_files(
        "p = '/tmp/x'\np = 'a.py'\nopen(p, 'w')"
    ));
    assert!(inline::writes_files(
        "s = open('/tmp/x').read(); open('a.py', 'w').write(s)"
    ));
}
