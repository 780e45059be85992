//! The English words that claims are made of, in lower case.

use crate::english::words::Words;

pub const TESTS: Words = &[
    "test", "tests", "suite", "suites", "spec", "specs", "e2e", "subtests", "doctests", "testsuite",
];

pub const BUILD: Words = &["build", "builds", "compilation"];

pub const LINT: Words = &["lint", "lints", "linter", "linters", "linting"];

pub const TYPES: Words = &[
    "typecheck", "typechecks", "typechecking", "typechecker", "type-check", "type-checks",
    "type-checking", "type-checker",
];

/// Nouns that take their meaning from the word before them: "type check", "test cases".
pub const CHECKS: Words = &[
    "check", "checks", "checking", "checker", "case", "cases", "function", "functions", "run",
    "runs", "file", "files", "step", "steps", "job", "jobs", "gate", "gates", "target", "targets",
    "command", "commands", "hook", "hooks",
];

pub const HOOKS: Words = &["pre-commit", "pre-push", "commit", "git"];

pub const NUMERALS: Words = &[
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
];

pub const CI: Words = &[
    "ci", "github", "pr", "prs", "mergeable", "actions", "buildkite", "circleci",
];

/// Words before "checks" that leave it meaning the project's own.
pub const GENERAL: Words = &[
    "visible", "local", "quality", "pre-commit", "pre-push", "repo", "project", "verification",
    "validation", "final", "required",
];

pub const PASS: Words = &[
    "pass", "passes", "passed", "passing", "green", "succeed", "succeeds", "succeeded",
];

/// Words that mean a pass only when they are said of a check.
pub const GOOD: Words = &[
    "clean", "cleanly", "ok", "success", "successful", "successfully", "happy", "fine",
];

/// Verbs that name the check and its result at once.
pub const SELF_EVIDENT: Words = &[
    "compiles", "compiled", "builds", "built", "typechecks", "type-checks", "lints",
];

/// What is said to compile.
pub const CODE: Words = &[
    "it", "everything", "code", "project", "crate", "crates", "workspace", "app", "package",
    "packages", "typescript", "rust", "go", "swift", "binary", "branch", "tree", "backend",
    "frontend", "site", "repo", "module", "library",
];

pub const FAIL: Words = &[
    "fail", "fails", "failed", "failing", "failure", "failures", "broken", "red", "flaky", "flake",
    "flakes",
];

pub const FAULTS: Words = &[
    "error", "errors", "warning", "warnings", "issue", "issues", "problems", "violations",
    "findings", "offenses", "diagnostics", "failure", "failures", "failed", "failing",
];

pub const EXITS: Words = &["exit", "exits", "exited"];

/// A sentence says nothing of a result without a word of these lists, a sign or a score.
pub const RESULTS: &[Words] = &[
    PASS,
    GOOD,
    SELF_EVIDENT,
    FAIL,
    FAULTS,
    EXITS,
    VERIFIED,
    DENIED_RESULTS,
];

/// Results, beside those of [`PASS`], whose denial reports a failure: "does not compile".
pub const DENIED_RESULTS: Words = &["clean", "compile"];

pub const NONE: Words = &["no", "0", "zero", "without"];

/// Words that may stand between a check and its result.
pub const LINKS: Words = &[
    "is", "are", "was", "were", "has", "have", "been", "all", "both", "each", "now", "still",
    "also", "again", "already", "fully", "completely", "currently", "remain", "remains", "stay",
    "stays", "stayed", "run", "runs", "ran", "complete", "completes", "completed", "finished",
    "finishes", "came", "comes", "back", "went", "reports", "reported", "shows", "returns",
    "returned", "found", "finds", "with", "locally", "do", "does", "did", "continue", "continues",
    "consistently", "actually", "updated", "added", "result", "results", "status",
];

/// Words that may follow a result. Any other is an object: "passes the id".
pub const AFTER_RESULT: Words = &[
    "now", "again", "too", "locally", "cleanly", "clean", "successfully", "completely", "fully",
    "consistently", "reliably", "with", "without", "in", "on", "at", "for", "after", "across",
    "under", "against", "including", "except", "apart", "aside", "so", "throughout", "here",
    "there", "already", "both", "all", "unchanged", "end-to-end", "via", "using", "green", "fine",
    "ok", "since", "because", "which", "per", "plus", "other", "first", "just", "up-front",
    "identically", "from", "as", "together", "covering", "during",
];

pub const PRONOUNS: Words = &[
    "it", "they", "everything", "these", "those", "them", "which", "that", "of",
];

pub const PREPOSITIONS: Words = &[
    "in", "for", "of", "from", "under", "across", "on", "covering", "including",
];

/// Words before "tests" that do not narrow them.
pub const DETERMINERS: Words = &[
    "the", "all", "my", "our", "your", "its", "their", "both", "every", "full", "whole", "entire",
    "complete", "existing", "current", "local", "project", "repo", "test", "total", "other",
    "remaining",
];

pub const WHOLE: Words = &["full", "whole", "entire", "complete"];

/// Words that cannot be part of a check's name.
pub const PHRASE_BREAKS: Words = &[
    "i", "we", "it", "is", "are", "was", "were", "has", "have", "had", "that", "so", "with", "to",
    "by", "of", "in", "on", "for", "from", "as", "now", "then", "since", "because", "given",
    "confirmed", "confirms", "verified", "ran", "run", "reran", "re-ran", "running", "after", "got",
    "shows", "and", "also", "still",
];

/// Verbs that make a check their object: "fixed the build".
pub const ACTIONS: Words = &[
    "i", "we", "i've", "added", "fixed", "updated", "wrote", "removed", "changed", "created",
    "moved", "renamed", "rewrote", "adds", "fixes", "updates", "removes",
];

/// Words after which nothing is stated as a fact of this moment.
pub const HEDGES: Words = &[
    "if", "unless", "once", "when", "whenever", "until", "whether", "should", "would", "could",
    "might", "may", "must", "will", "shall", "can", "i'll", "we'll", "you'll", "i'd", "let",
    "let's", "please", "ensure", "ensures", "ensuring", "make", "makes", "verify", "confirm",
    "need", "needs", "require", "requires", "expect", "expects", "expected", "assuming", "assume",
    "hopefully", "probably", "likely", "says", "said", "claims", "claimed", "previously",
    "originally", "initially", "wait", "waiting", "awaiting", "want", "wants", "goal", "todo",
    "try", "suppose", "e.g", "means", "why", "how",
];

/// Verbs that begin an instruction.
pub const ORDERS: Words = &[
    "run", "check", "get", "keep", "fix", "add", "write", "use", "rerun", "re-run", "see", "watch",
    "merge", "implement",
];

/// Words that put a failure behind the writer.
pub const PAST: Words = &[
    "fixed", "fix", "fixes", "fixing", "resolved", "resolves", "addressed", "corrected", "repaired",
    "were", "was", "had", "previously", "originally", "initially", "before", "caused", "reproduced",
    "reverted", "without", "confirmed",
];

/// Words that say a failure is still there.
pub const LASTING: Words = &[
    "pre-existing", "preexisting", "unrelated", "still", "remain", "remains", "remaining",
    "already", "known", "unchanged",
];

pub const EXCEPTIONS: Words = &["except", "excluding", "besides"];

/// Words that introduce a list of commands that passed.
pub const VERIFIED: Words = &["verified", "validated", "tested"];

/// Words that head a list of the commands that were run. One with nothing said of it has passed.
pub const VERIFICATION: Words = &["verification", "validation", "verifications", "validations"];

/// Words that say that a listed command did not get to a result.
pub const UNFINISHED: Words = &[
    "timed", "timeout", "blocked", "attempted", "tried", "hung", "hangs", "killed", "aborted",
    "interrupted", "unavailable", "missing", "crashed", "crashes", "stopped", "started",
];

/// Words before "failures" that leave it open what has failed.
pub const QUANTIFIERS: Words = &[
    "a", "one", "some", "several", "few", "many", "only", "those", "these", "this", "that", "same",
    "new", "any", "no",
];

/// Words of a heading over things that are not done yet.
pub const PLANS: Words = &[
    "plan", "next", "todo", "criteria", "goal", "goals", "acceptance", "expected", "example",
    "examples", "requirements", "proposed", "steps",
];

/// Words for some tests that no command would hold.
pub const VAGUE_PARTS: Words = &[
    "new", "added", "existing", "other", "remaining", "related", "relevant", "affected", "focused",
    "targeted", "updated", "regression", "unit", "the", "and", "all", "test", "tests",
];
