-- The branches on which agents claimed passes that the record does not bear out, the worst first.
SELECT
    repository,
    branch,
    claim.kind AS kind,
    countIf(claim.verdict != 'verified') AS unbacked,
    countIf(claim.verdict = 'contradicted') AS contradicted,
    countIf(claim.verdict = 'stale') AS stale,
    countIf(claim.verdict = 'unverified') AS unverified,
    count() AS claimed,
    argMaxIf(session_id, ts, claim.verdict != 'verified') AS last_session,
    argMaxIf(commit, ts, claim.verdict != 'verified') AS last_commit,
    maxIf(ts, claim.verdict != 'verified') AS last_seen
FROM sesslog_events FINAL
ARRAY JOIN claims AS claim
GROUP BY repository, branch, kind
HAVING unbacked > 0
ORDER BY contradicted DESC, unbacked DESC, repository, branch, kind
LIMIT 50
