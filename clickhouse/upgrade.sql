-- Gives a table from any earlier release the columns of schema.sql. It is safe to run again.
ALTER TABLE sesslog_events
    ADD COLUMN IF NOT EXISTS undone Bool,
    ADD COLUMN IF NOT EXISTS corrected Bool,
    ADD COLUMN IF NOT EXISTS claims Array(Tuple(kind String, verdict String, part String, quote String)),
    ADD COLUMN IF NOT EXISTS input_tokens UInt64,
    ADD COLUMN IF NOT EXISTS output_tokens UInt64,
    ADD COLUMN IF NOT EXISTS cache_read_tokens UInt64,
    ADD COLUMN IF NOT EXISTS cache_creation_tokens UInt64,
    ADD COLUMN IF NOT EXISTS usd Nullable(Float64),
    ADD COLUMN IF NOT EXISTS branch LowCardinality(String),
    ADD COLUMN IF NOT EXISTS commit String,
    ADD COLUMN IF NOT EXISTS checks Array(Tuple(kind String, command String, result String, scope String, passed Nullable(UInt64), failed Nullable(UInt64), files String))
