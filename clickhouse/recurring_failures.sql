-- The causes of failure that recur, the most widespread first.
SELECT
    min(signature) AS failure,
    count() AS events,
    uniqExact(session_id) AS sessions,
    uniqExact(repository) AS repositories,
    uniqExact(machine) AS machines,
    max(ts) AS last_seen
FROM sesslog_events FINAL
WHERE event = 'tool' AND outcome = 'error'
GROUP BY cause
HAVING sessions > 1
ORDER BY machines DESC, sessions DESC, events DESC, failure
LIMIT 50
