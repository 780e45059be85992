-- Tokens, and dollars at list price, for each repository. Subscribers do not pay these amounts.
SELECT
    repository,
    round(sum(usd), 2) AS dollars,
    groupUniqArrayIf(model, usd IS NULL) AS unpriced,
    sum(input_tokens + output_tokens + cache_read_tokens + cache_creation_tokens) AS tokens,
    count() AS replies,
    uniqExact(session_id) AS sessions
FROM sesslog_events FINAL
WHERE event = 'usage'
GROUP BY repository
ORDER BY dollars DESC, repository
