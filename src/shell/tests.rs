use proptest::prelude::*;

use super::checks::CheckResult;
use super::quoted::{abridge, without_prose};
use super::*;
use crate::model::ToolCall;
use crate::util::testing::{seeded, spliced_text};

fn lines(line: &str) -> Vec<String> {
    parse(line).iter().map(Command::line).collect()
}

#[test]
fn quotes_and_heredocs_are_data_but_inline_shells_are_code() {
    assert_eq!(
        lines("echo 'a; pytest' \"&& b\" # c; d"),
        ["echo a; pytest && b"]
    );
    assert_eq!(lines("cat > f <<'EOF'\nsleep 5\nEOF\nls"), ["cat", "ls"]);
    assert_eq!(
        lines("/bin/bash -lc 'cd x && sleep 5'"),
        ["cd x", "sleep 5"]
    );
    assert_eq!(
        lines("git commit -m \"$(cat <<'EOF'\nit's )\nEOF\n)\" && git push"),
        ["cat", "git commit -m $(…)", "git push"]
    );
}

#[test]
fn sees_plain_writes() {
    let written = |line| {
        parse(line)
            .iter()
            .flat_map(effects::written_files)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        written("sed -i 's/a/b/' x.rs && echo 1 >> y 2>/dev/null; cp a b"),
        ["x.rs", "y", "b"]
    );
    assert_eq!(
        written("ls | xargs perl -pi -e s/a/b/; git stash pop"),
        ["*", "*"]
    );
    assert!(
        written("sed -n 1p x; echo 'a > b' 2>&1; git diff; cargo fmt --check; git checkout -b x")
            .is_empty()
    );
}

#[test]
fn sees_a_script_that_writes() {
    let writes = |line| {
        let (kept, heredocs) = heredoc::elide(line);
        script::traces(&parse(&kept), &heredocs).writes
    };
    assert!(
        writes("python3 - <<'E'\nopen(p, 'w').write(s)\nE")
            && writes("node -e 'fs.writeFileSync(p, s)'")
    );
    assert!(
        !writes("python -c 'print(open(p).read())'")
            && !writes("python -c \"open('/tmp/x', 'w')\"")
    );
}

#[test]
fn knows_what_must_not_be_repeated() {
    let has_effect = |line: &&str| effects::side_effect(&parse(line)[0]).is_some();
    for line in [
        "npx prisma db push",
        "psql -f migrations/2.sql",
        "vercel --prod",
        "gh api -X POST x",
        "curl -d a=1 x",
    ] {
        assert!(has_effect(&line), "{line}");
    }
    for line in [
        "git merge --abort",
        "gh api x -X GET -f a=1",
        "curl -f x",
        "psql -c 'select 1'",
    ] {
        assert!(!has_effect(&line), "{line}");
    }
}

#[test]
fn abridging_keeps_the_commands_after_a_long_text() {
    let line = abridge(&format!(
        "echo \"\\\" {}\" it\\'s > a.txt && pytest -k 'b c'",
        "é ".repeat(3000)
    ));
    assert!(
        line.len() < 500 && line.ends_with("…\" it\\'s > a.txt && pytest -k 'b c'"),
        "{line}"
    );
    assert!(
        !parse(&abridge(&format!(
            "bash -c 'pytest {} | tail'",
            "a ".repeat(3000)
        )))[0]
            .decides
    );
}

#[test]
fn drops_sentences_but_not_scripts() {
    let line = "git commit -m \"fix: never charge them twice\" && sh -c 'npm run build' 'a b'";
    assert_eq!(
        without_prose(line),
        "git commit -m \"…\" && sh -c 'npm run build' 'a b'"
    );
}

#[test]
fn elides_heredoc_bodies_but_not_shifts() {
    let (kept, bodies) =
        heredoc::elide("bash -c 'cat <<-END > f\nabc\n\tEND' && cat <<\"X\"\nnever closed");
    assert_eq!(bodies, ["abc\n", "never closed"]);
    assert!(kept.starts_with(
        "bash -c 'cat <<-END > f\n[heredoc: 4 bytes, sha256 edeaaff3f1774ad2]\n\tEND' && cat"
    ));
    assert_eq!(
        heredoc::elide("echo $((1 << n))\nls <<< 'x'\npwd").0,
        "echo $((1 << n))\nls <<< 'x'\npwd"
    );
}

#[test]
fn options_hold_from_where_they_are_set_to_the_end_of_their_shell() {
    let decides = |line| {
        parse(line)
            .iter()
            .any(|command| command.program() == "pytest" && command.decides)
    };
    assert!(decides("set -e; pytest; set +e; ls"));
    assert!(decides("bash -eo pipefail -c 'pytest | tail; ls'"));
    assert!(!decides("pytest; set -e; ls"));
    assert!(!decides("(set -e); pytest; ls"));
    assert!(!decides("pytest | tail && set -o pipefail"));
}

#[test]
fn a_comparison_or_a_shift_redirects_nothing() {
    assert!(
        parse("[[ 2 > 1 ]] && (( 3 > 2 ))")
            .iter()
            .all(|command| command.redirects.is_empty())
    );
    let line = "python -c \"x = 1 << BITS\nprint(x)\" && pytest";
    assert_eq!(heredoc::elide(line).0, line);
}

#[test]
fn follows_the_folder_along_a_line() {
    for (line, folder) in [
        ("cd a && cd ../b/c && ls", Some("b/c")),
        ("P=a; cd ${P}/b; ls", Some("a/b")),
        ("(cd a; make); ls", None),
        ("cd a; pushd b; popd; ls", Some("a")),
        ("cd a; cd /b; cd -; ls", Some("a")),
        ("cd a; env -C b ls", Some("a/b")),
        (r"Set-Location C:\x\y; ls", Some("C:/x/y")),
    ] {
        let commands = parse(line);
        assert_eq!(
            folder_at(&commands, commands.len() - 1).as_deref(),
            folder,
            "{line}"
        );
    }
}

#[test]
fn finds_the_program_behind_wrappers_and_in_powershell() {
    for line in [
        "mise x python@3 -- pytest",
        "nix develop .#ci -c pytest",
        "pnpm --filter web exec pytest",
        "docker compose run --rm app rtk pytest",
        r"& .venv\Scripts\python.exe -m pytest",
        r#"$env:CI=1; $env:A = 'b'; & "C:\a b\pytest.exe" 2>&1 | Select-Object -Last 20"#,
        "powershell -NoProfile -Command 'Set-Location a; pytest'",
        r"cmd /c .\pytest.bat -q",
    ] {
        assert_eq!(main_program(&parse(line)), "pytest", "{line}");
    }
}

const FRAGMENTS: &[&str] = &[
    "pytest",
    " ",
    "'",
    "\"",
    "$(",
    ")",
    "(",
    "{ ",
    "}",
    "<<",
    "EOF",
    "\n",
    "|",
    "&&",
    ";",
    "\\",
    ">",
    "bash -c ",
    "if ",
    "done",
    "`",
    "npm run ",
    "-",
    "=",
    "make ",
    "docker run ",
    "python ",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_line_parses_and_a_quoted_word_comes_back(
        line in spliced_text(FRAGMENTS),
    ) {
        let commands = parse(&heredoc::elide(&line).0);
        abridge(&line.repeat(20));
        for seen in checks::observe(&ToolCall::default(), &commands, &[]) {
            prop_assert_eq!(seen.result, CheckResult::Unknown);
        }
        prop_assert_eq!(&parse(&format!("echo {}", Dialect::Posix.quote(&line)))[0].words, &["echo", &line]);
    }
}
