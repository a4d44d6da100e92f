-- The same schema as sqlite/0002_classes.sql, where each column's reason is given.

ALTER TABLE studies ADD COLUMN closed_at BIGINT;

ALTER TABLE studies ADD COLUMN has_personal_links BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE studies SET has_personal_links = TRUE WHERE id IN (SELECT study_id FROM link_sets WHERE code IS NULL);

ALTER TABLE attempts ADD COLUMN earns_code BOOLEAN NOT NULL DEFAULT TRUE;

ALTER TABLE attempts ADD COLUMN is_keyed_by_link BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE attempts SET is_keyed_by_link = TRUE WHERE token_hash IN (SELECT token_hash FROM personal_links);

ALTER TABLE places ADD COLUMN population TEXT NOT NULL DEFAULT '';
UPDATE places SET population = COALESCE(
    (SELECT population FROM respondents JOIN attempts ON respondent_id = respondents.id WHERE attempts.id = attempt_id), '');
DROP INDEX places_by_lottery;
CREATE INDEX places_by_lottery ON places (study_version_id, population, lottery, held_until);

CREATE TABLE submissions (
    key_hash TEXT PRIMARY KEY,
    account_id BIGINT,
    holder TEXT NOT NULL,
    sealed_reply TEXT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);
