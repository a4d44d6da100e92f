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
    -- Random. A server that takes the form over keeps it, and so derives the same secrets.
    salt TEXT NOT NULL,
    sealed_reply TEXT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);

-- The newest check of the present text, or 0 if there is none.
ALTER TABLE answers ADD COLUMN check_id BIGINT NOT NULL DEFAULT 0;
UPDATE answers SET check_id = COALESCE(
    (SELECT MAX(id) FROM grades WHERE answer_id = answers.id AND answer_revision = revision AND source = 'checker'), 0)
WHERE id IN (SELECT answer_id FROM grades WHERE source = 'checker');

-- What an answer's grades come to, which only its check and its pile decide. So saving a text never
-- writes here. An answer with no row has no score, and needs a first grade.
CREATE TABLE standings (
    check_id BIGINT NOT NULL,
    pile TEXT NOT NULL,
    score_numerator BIGINT,
    score_denominator BIGINT,
    source TEXT CHECK (source IN ('person', 'adjudication', 'checker', 'judge')),
    is_old_rubric BOOLEAN NOT NULL,
    is_requeued BOOLEAN NOT NULL,
    is_settled BOOLEAN NOT NULL,
    need TEXT NOT NULL CHECK (need IN ('nothing', 'first_grade', 'second_grade', 'adjudication')),
    -- Who gave the first grade, while it needs a second.
    first_grader TEXT,
    tags TEXT NOT NULL, -- JSON: a list from each person
    PRIMARY KEY (check_id, pile)
);

-- The version of the rule that its standings follow. The program brings them up to its own.
ALTER TABLE studies ADD COLUMN standing_rule BIGINT NOT NULL DEFAULT 0;
