use proptest::prelude::*;

use super::*;
use crate::util::testing::{seeded, spliced_text};

/// `§` stands for the secret.
const CONTEXTS: &[&str] = &[
    "export DB_PASSWORD=§ && make",
    "PGPASSWORD='§ and more' psql",
    "AWS_SECRET_ACCESS_KEY=\"§\"",
    "STRIPE_KEY=§",
    "SECRET_KEY_BASE=§",
    "GITHUB_TOKEN_2=§",
    "password = \"§\"",
    "api_key = §",
    "  password: two words §",
    "token: §",
    "app --password § --verbose",
    "app --api-key=§",
    "app --token '§'",
    "curl -u admin:§ https://example.com",
    "curl -sSu \"admin:§\" https://example.com",
    "curl --user=admin:§ x",
    "curl -uadmin:§ x",
    "curl -u §: x",
    "git clone https://ghp_§:x-oauth-basic@example.com/a",
    "password\t§",
    "curl -H 'Authorization: Bearer §' x",
    "curl -H \"authorization: Basic §\" x",
    "curl -H 'X-Api-Key: §' x",
    "Cookie: a=b; session=§",
    r#"{"Authorization": "Bearer §"}"#,
    r#"{"client_secret":"a\"§","x":1}"#,
    r#"{\"accessToken\":\"§\"}"#,
    "{'password': '§'}",
    "'password' => '§'",
    "os.environ[\"API_KEY\"] = \"§\"",
    "<password>§</password>",
    "postgres://app:§@db:5432/app",
    "redis://:p@§@cache",
    "https://app:a/§@example.com/x",
    "https://§@example.com/repo.git",
    "https://example.com/?a=1&access_token=§&b=2",
    "https://example.com/?key=§",
    "//example.com/:_authToken=§",
    "mysql -u root -p§ app",
    "sshpass -p § ssh host",
    "docker login -u me -p §",
    "aws configure set aws_secret_access_key §",
    "the password is §",
    "API_KEY: Optional[str] = \"§\"",
    "const apiKey: string = '§';",
    "const API_KEY: &'static str = \"§\";",
    "**Password:** §",
    "- **API key**: `§`",
    "get(url, auth=(\"admin\", \"§\"))",
    "auth=HTTPBasicAuth('admin', '§')",
    "postgres://u:p@ss/§@db/app",
    "npm config set //example.com/:_authToken §",
    r#"{"name":"DB_PASSWORD","value":"§"}"#,
    "- name: DB_PASSWORD\n  value: §",
    "ENV API_KEY §",
    "CREATE USER a IDENTIFIED BY '§';",
    "ALTER ROLE a PASSWORD '§';",
    "gh secret set DEPLOY --body §",
    "echo -n '§' | docker login -u me --password-stdin",
    "printf %s § | gh auth login --with-token",
    "keytool -storepass § -list",
    "define('DB_PASSWORD', '§');",
    "/bot1234567890:AA§abcdefghi/getMe",
    "-----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY-----",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n§",
    "§\nabcd==\n-----END PRIVATE KEY-----",
    "key \x1b[1msk-ant-\x1b[0m§",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§",
];

const SECRET: &str = "Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5";

fn mask(text: &str) -> String {
    Masker::default().mask(text)
}

#[test]
fn masks_a_secret_in_each_context_and_only_once() {
    for context in CONTEXTS {
        let masked = mask(&context.replace('§', SECRET));
        assert!(
            !masked.contains(&SECRET[..6]) && masked.contains(MASK),
            "{context} gave {masked}"
        );
        assert_eq!(mask(&masked), masked);
    }
}

/// One text to a line, with `⏎` for a line break.
fn table(lines: &str) -> impl Iterator<Item = String> {
    lines.lines().map(|line| line.replace('⏎', "\n"))
}

/// `§` stands for a random key, `¶` for a password and `¤` for a plain word.
#[test]
fn masks_everyday_secrets_and_only_once() {
    let leaks = |context: &String| {
        let text = context.replace('§', SECRET).replace('¶', "Tr0ub4dor-x9");
        let masked = mask(&text.replace('¤', "correcthorse"));
        text::contains_any(&masked, &["Zq7", "Tr0", "-x9", "horse"]) || mask(&masked) != masked
    };
    let leaked: Vec<_> = table(include_str!("secrets.txt")).filter(leaks).collect();
    assert!(leaked.is_empty(), "{leaked:#?}");
}

#[test]
fn leaves_everyday_text_readable() {
    let texts = table(include_str!("harmless.txt"));
    let masked: Vec<_> = texts
        .map(|text| mask(&text))
        .filter(|text| text.contains(MASK))
        .collect();
    assert!(masked.is_empty(), "{masked:#?}");
}

#[test]
fn a_secret_that_was_recognised_is_masked_wherever_its_session_shows_it() {
    let (first, later) = (Masker::default().for_one_session(), Masker::default());
    let bare = "./seed -xTr0ub4dor-x9 'Tr0ub4dor-x9' aTr0ub4dor-x9 postgres";
    assert_eq!(first.mask(bare), bare);
    first.mask("DB_PASSWORD=Tr0ub4dor-x9 PGPASSWORD=postgres");
    later.recall(first.known());
    let masked = "./seed -x[REDACTED] '[REDACTED]' aTr0ub4dor-x9 postgres";
    assert_eq!([first.mask(bare), later.mask(bare)], [masked; 2]);
}

#[test]
fn an_answer_is_masked_only_if_it_may_be_what_was_asked_for() {
    for (question, answer, expected) in [
        ("What is the database password?", "correcthorse", MASK),
        (
            "Wie lautet das Passwort?",
            "ok, hunter22 bitte",
            "ok, [REDACTED] bitte",
        ),
        ("Please paste the API key:", SECRET, MASK),
        ("Should I reset the password?", "Yes", "Yes"),
        ("Which password hash?", "argon2id", "argon2id"),
        ("Which key sorts the rows?", "created_at2", "created_at2"),
    ] {
        let sign = asked_for(question).unwrap();
        assert_eq!(Masker::default().mask_answer(answer, sign), expected);
    }
    assert_eq!(
        asked_for("I changed the password form.\nWhich branch?"),
        None
    );
}

#[test]
fn no_mask_reaches_the_next_command() {
    let contexts = table(include_str!("secrets.txt")).chain(table(include_str!("harmless.txt")));
    for context in contexts {
        for operator in [";", "&&", "|", " && ", " || ", "\n"] {
            let check = format!("{operator}cargo test -p api2_core login");
            let masked = mask(&(context.replace(['§', '¶', '¤'], SECRET) + &check));
            assert!(masked.ends_with(&check), "{masked}");
        }
    }
}

#[test]
fn what_a_slow_pattern_cannot_search_is_masked() {
    let masker = Masker::new(vec![Regex::new("[0-9a-f]+-corp|[0-9a-f]{8}").unwrap()]);
    let text = format!("start {} end", "0123456789abcdef".repeat(1000));
    let masked = masker.mask(&text);
    assert_eq!(masked.replace(MASK, ""), "start ");
}

#[test]
fn masks_each_provider_token() {
    for (prefix, least) in tokens::PREFIXES {
        let token = format!("{prefix}{}", &SECRET.repeat(2)[..*least]);
        let masked = mask(&format!("see\\n{token}, ok"));
        assert!(
            masked.ends_with("[REDACTED], ok") && !masked.contains("Zq7"),
            "{prefix} gave {masked}"
        );
    }
    assert!(tokens::PREFIXES.is_sorted_by_key(|(prefix, _)| prefix.as_bytes()[0]));
}

#[test]
fn keeps_what_surrounds_a_secret() {
    let long = format!("A_TOKEN={} make", SECRET.repeat(400));
    assert_eq!(mask(&long), "A_TOKEN=[REDACTED] make");
    assert_eq!(
        mask("A_TOKEN=abc cargo test; x"),
        "A_TOKEN=[REDACTED] cargo test; x"
    );
    assert_eq!(
        mask("-H 'Authorization: Bearer abc' x"),
        "-H 'Authorization: Bearer [REDACTED]' x"
    );
    assert_eq!(mask("mysql -pMyPassword shop"), "mysql -p[REDACTED] shop");
    assert_eq!(
        mask("grep -e '-----BEGIN PRIVATE KEY-----' . && make"),
        "grep -e '[REDACTED]' . && make"
    );
    assert_eq!(
        mask("https://me:pw@example.com/a@b"),
        "https://me:[REDACTED]@example.com/a@b"
    );
}

#[test]
fn leaves_ordinary_text_readable() {
    for text in [
        "git show 3b04012291a0ef0cc9c28bef9d8991798ef81189",
        "session_id=1fc5f591-d1a4-4453-b59c-711ca6d81671",
        "/srv/app/src/auth/token.rs:12:5: error",
        "src/password_reset.py:3: in test",
        "task-runner-configuration-2024-final sk-learn-pipeline-with-examples",
        "SyntaxError: Unexpected token: punc",
        "use auth::token::Token; if token == other {}",
        "max_tokens=4096 TOKEN_FILE=/run/token PWD=/srv/app",
        "SSH_KEY=~/.ssh/id_ed25519 API_TOKEN=$API_TOKEN X_SECRET=\"${X}\"",
        "docker login --password-stdin; mkdir -p build/out; git push -u origin main",
        "grep \"password=\" notes.txt",
        "git switch sk-1234-fix-the-login-redirect",
        "a.py::test_password: FAILED",
        "unexpected token: `foo`",
        "echo \"$PAT\" | docker login --password-stdin",
        "- name: LOG_LEVEL\n  value: debug",
        "sort key: name",
        "http://localhost:8080/a@b ssh://git@example.com/x",
        "test result: ok. 3 passed; pass: 3; --- PASS: TestV2Thing",
        "FAILED tests/test_auth.py::test_token - KeyError: 'id'",
        "npm_config_registry_something_long_enough=1 ✅",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_users_pattern_masks_its_group_or_its_match() {
    let masker = Masker::new(
        [r"ACME-\d+", r"pin (\d+)", "x*"]
            .map(|source| Regex::new(source).unwrap())
            .into(),
    );
    assert_eq!(masker.mask("ACME-12 pin 34"), "[REDACTED] pin [REDACTED]");
}

const FRAGMENTS: &[&str] = &[
    "password",
    "=",
    ":",
    " ",
    "\"",
    "\\",
    "'",
    "://",
    "@",
    "-u",
    "-p",
    "curl ",
    "mysql ",
    "--token",
    "é",
    "<token>",
    "PRIVATE KEY",
    "-----",
    "BEGIN",
    "\n",
    "Cookie",
    ",",
    "(",
    "echo ",
    "| sudo -S",
    "value",
    "name",
    "** ",
    "|",
    "\t",
    "密码",
    "Ⱥ",
    "`",
    "login ",
    "webhook https://a/",
    "Tr0ub4dor!",
    "?",
    ";",
    "&",
    "abcd ",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_cut_exposes_a_secret(
        context in prop::sample::select(CONTEXTS),
        lead in "[a-z✅ ]{0,40}",
        limit in 0..120usize,
    ) {
        let filler = "more text ".repeat(2000);
        let text = format!("{lead}\n{}\n{filler}", context.replace('§', SECRET));
        let clean = Masker::default().clean(&text, limit);
        prop_assert!(!clean.contains(&SECRET[..3]), "{clean}");
        prop_assert!(clean.len() <= limit + ELLIPSIS.len_utf8());
    }

    #[test]
    fn a_token_is_masked_among_any_text(text in spliced_text(FRAGMENTS)) {
        let masked = mask(&format!("{text} \n ghp_{SECRET} {text}"));
        prop_assert!(!masked.contains(SECRET), "{masked}");
    }
}
