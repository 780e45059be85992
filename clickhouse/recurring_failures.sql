-- The causes of failure that recur, the most widespread first.
SELECT
    min(signature) AS failure,
    count() AS events,
    uniqExact(session_id) AS sessions,
    uniqExact(repository) AS repositories,
    uniqExact(machine) AS machines,
    max(ts) AS last_seen
FROM sesslog_events FINAL
-- A check that failed behind a pipe has a cause, though its outcome is not `error`.
WHERE event = 'tool' AND cause != '' AND outcome NOT IN ('denied', 'interrupted')
GROUP BY cause
HAVING sessions > 1
ORDER BY machines DESC, sessions DESC, events DESC, failure
LIMIT 50
