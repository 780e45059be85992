-- The rows of `sesslog export`. A row that is loaded again replaces itself, so query with FINAL.
-- A field that does not apply to an event is absent from its row, and takes the column's default.
CREATE TABLE IF NOT EXISTS sesslog_events
(
    event_id     String,
    ts           Nullable(DateTime64(3, 'UTC')),
    machine      LowCardinality(String),
    session_id   String,
    agent_id     String,
    host         LowCardinality(String),
    host_version LowCardinality(String),
    model        LowCardinality(String),
    repository   LowCardinality(String),
    unattended   Bool,
    event        LowCardinality(String),
    tool         LowCardinality(String),
    tool_use_id  String,
    outcome      LowCardinality(String),
    exit_code    Nullable(Int32),
    duration_ms  Nullable(UInt64),
    command      String,
    path         String,
    error        String,
    signature    String,
    cause        String,
    skill        LowCardinality(String),
    skill_hash   String,
    phase        LowCardinality(String),
    status       LowCardinality(String),
    final_status LowCardinality(String),
    expect       LowCardinality(String),
    evidence     LowCardinality(String),
    task         String,
    note         String,
    text         String,
    undone       Bool,
    corrected    Bool,
    claims       Array(Tuple(kind String, verdict String, part String, quote String))
)
ENGINE = ReplacingMergeTree
ORDER BY event_id
