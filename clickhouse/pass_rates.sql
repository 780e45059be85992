-- Each skill's pass rate across machines, as `sesslog stats` counts it, with the 95% Wilson interval.
WITH
    1.959964 AS z,
    pass_rate + z * z / (2 * n) AS centre,
    z * sqrt(pass_rate * (1 - pass_rate) / n + z * z / (4 * n * n)) AS spread
SELECT
    skill,
    countIf(final_status = 'pass') AS pass,
    countIf(final_status = 'fail') AS fail,
    countIf(final_status = 'stopped') AS stopped,
    pass + fail AS n,
    pass / nullIf(n, 0) AS pass_rate,
    round((centre - spread) / (1 + z * z / n), 4) AS low,
    round((centre + spread) / (1 + z * z / n), 4) AS high,
    countIf(final_status = 'pass' AND evidence = 'verified') AS verified,
    verified / nullIf(n, 0) AS verified_rate,
    countIf(final_status = 'pass' AND evidence = 'contradicted') AS contradicted,
    uniqExact(machine) AS machines
FROM sesslog_events FINAL
WHERE event = 'phase' AND final_status NOT IN ('', 'started') AND NOT undone AND NOT corrected
GROUP BY skill
ORDER BY skill
