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
    need TEXT NOT NULL CHECK (need IN ('nothing', 'first_grade', 'second_grade', 'adjudication', 'decision')),
    -- Who gave the first grade, while there is no second.
    first_grader TEXT,
    tags TEXT NOT NULL, -- JSON: a list from each person
    -- The score from the judge that counts, which people's grades correct.
    judge_numerator BIGINT,
    judge_denominator BIGINT,
    PRIMARY KEY (check_id, pile)
);

-- The version of the rule that its standings follow.
ALTER TABLE studies ADD COLUMN standing_rule BIGINT NOT NULL DEFAULT 0;

-- The highest id that each of these tables has had, since a deleted row's must not be used again.
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    highest BIGINT NOT NULL
);

-- Whether a change to both a question's wording and its key is meant for earlier answers. It holds
-- for the edits up to that version. With no question, it is for all those made before Grasp asked.
CREATE TABLE decisions (
    study_id BIGINT NOT NULL REFERENCES studies (id),
    version_id BIGINT NOT NULL REFERENCES study_versions (id),
    question TEXT NOT NULL,
    earlier_answers TEXT NOT NULL CHECK (earlier_answers IN ('correct', 'keep')),
    PRIMARY KEY (study_id, version_id, question)
);
INSERT INTO decisions SELECT study_id, MAX(id), '', 'keep' FROM study_versions GROUP BY study_id;

-- Such a decision is still to be made, and its answers have no score until then.
ALTER TABLE items ADD COLUMN is_in_doubt BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX items_in_doubt ON items (study_id) WHERE is_in_doubt;
CREATE INDEX answers_by_item ON answers (item_id);
CREATE INDEX worked_items_by_item ON worked_items (item_id);
CREATE INDEX flags_by_answer ON flags (answer_id);
CREATE INDEX judge_calls_by_answer ON judge_calls (answer_id);

-- The photos and sketches of an answer, which lists their hashes in order, with spaces between.
ALTER TABLE answers ADD COLUMN drawings TEXT NOT NULL DEFAULT '';
CREATE TABLE drawings (
    answer_id BIGINT NOT NULL REFERENCES answers (id),
    hash TEXT NOT NULL,
    data TEXT NOT NULL, -- Base64, of a JPEG that Grasp made
    PRIMARY KEY (answer_id, hash)
);
CREATE INDEX drawings_by_hash ON drawings (hash);

-- JSON: which problem of a fixed set a session was given.
ALTER TABLE attempts ADD COLUMN pick TEXT;

-- The key, reference answer or notes have changed since it was given; and it is to be given again.
ALTER TABLE grades ADD COLUMN is_outdated BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE grades ADD COLUMN is_to_redo BOOLEAN NOT NULL DEFAULT FALSE;

-- Once it is returned, its answer waits until then for the grader who flagged it.
ALTER TABLE flags ADD COLUMN held_until BIGINT NOT NULL DEFAULT 0;

-- The model whose grade is the score where there is no other.
ALTER TABLE studies ADD COLUMN counted_judge TEXT;
UPDATE studies SET counted_judge = COALESCE(
    (SELECT grader FROM grades JOIN rubrics ON rubrics.id = rubric_id
        WHERE study_id = studies.id AND source = 'judge' ORDER BY grades.id DESC LIMIT 1),
    (SELECT model FROM judgings WHERE study_id = studies.id ORDER BY judgings.id DESC LIMIT 1))
WHERE counts_judge;
ALTER TABLE studies DROP COLUMN counts_judge;

-- How many respondents a researcher has erased, and when the participants' data is to be.
ALTER TABLE studies ADD COLUMN erased BIGINT NOT NULL DEFAULT 0;
ALTER TABLE studies ADD COLUMN erases_at BIGINT;

-- Here and below, who did something is a name, and empty where that was not recorded.
ALTER TABLE runs ADD COLUMN made_by TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN is_set_aside BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE attempts ADD COLUMN excluded_by TEXT NOT NULL DEFAULT '';

-- The first of the runs that were started together.
ALTER TABLE runs ADD COLUMN launch_id BIGINT NOT NULL DEFAULT 0;
UPDATE runs SET launch_id = id;
-- What its calls are waiting for, while a process is making them.
ALTER TABLE runs ADD COLUMN waiting TEXT;
ALTER TABLE judgings ADD COLUMN waiting TEXT;
ALTER TABLE judgings ADD COLUMN max_tokens BIGINT;
ALTER TABLE judgings ADD COLUMN limits TEXT NOT NULL DEFAULT '{}'; -- JSON: prices, cap and pace
ALTER TABLE judgings ADD COLUMN input_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE judgings ADD COLUMN output_tokens BIGINT NOT NULL DEFAULT 0;

-- What counts against the cap of a launch or a judging, in billionths, with the worst case of
-- each call that is under way or was lost.
CREATE TABLE budgets (
    name TEXT PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    charged BIGINT NOT NULL
);

ALTER TABLE imports ADD COLUMN id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN file TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN made_by TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN is_set_aside BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE imports SET id = (SELECT COUNT(*) FROM imports AS other
    WHERE (other.created_at, other.study_id, other.content_hash)
        <= (imports.created_at, imports.study_id, imports.content_hash));
CREATE UNIQUE INDEX imports_by_id ON imports (id);
ALTER TABLE attempts ADD COLUMN import_id BIGINT;
UPDATE attempts SET import_id = (
    SELECT MAX(id) FROM imports WHERE study_id = attempts.study_id AND created_at <= started_at)
WHERE respondent_id IN (SELECT id FROM respondents WHERE kind = 'imported');
CREATE INDEX attempts_by_import ON attempts (import_id) WHERE import_id IS NOT NULL;

INSERT INTO counters SELECT name, highest FROM (
    SELECT 'studies' AS name, MAX(id) AS highest FROM studies
    UNION SELECT 'study_versions', MAX(id) FROM study_versions
    UNION SELECT 'runs', MAX(id) FROM runs
    UNION SELECT 'imports', MAX(id) FROM imports) AS found
WHERE highest IS NOT NULL;

CREATE TABLE activity (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    actor TEXT NOT NULL,
    what TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX activity_by_study ON activity (study_id, id);

ALTER TABLE accounts ADD COLUMN is_disabled BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE accounts SET role = 'researcher'
WHERE role = 'grader' AND id IN (SELECT account_id FROM memberships WHERE role = 'researcher');

-- It ends with its maker's access.
ALTER TABLE invitations ADD COLUMN account_id BIGINT REFERENCES accounts (id);

CREATE TABLE password_resets (
    account_id BIGINT PRIMARY KEY REFERENCES accounts (id),
    token_hash TEXT NOT NULL UNIQUE,
    -- It ends when they are no longer an admin.
    made_by BIGINT REFERENCES accounts (id),
    expires_at BIGINT NOT NULL
);

-- One that has signed in has tries of its own, which a stranger's guesses cannot use up.
CREATE TABLE known_browsers (
    token_hash TEXT NOT NULL,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (token_hash, account_id)
);

-- Characters pasted in, and time away from the page. Missing where no script counted them.
ALTER TABLE answers ADD COLUMN pasted BIGINT;
ALTER TABLE answers ADD COLUMN away_ms BIGINT;
ALTER TABLE attempts ADD COLUMN used_aid BOOLEAN;

-- The minutes that they were promised, which run from their first question.
ALTER TABLE attempts ADD COLUMN time_limit BIGINT;
ALTER TABLE attempts ADD COLUMN extra_minutes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN clock_started_at BIGINT;
ALTER TABLE link_sets ADD COLUMN extra_minutes BIGINT NOT NULL DEFAULT 0;

ALTER TABLE attempts ADD COLUMN wave TEXT;
-- In a later wave, the respondent that they were in their first.
ALTER TABLE attempts ADD COLUMN person BIGINT;
CREATE INDEX attempts_by_person ON attempts (person) WHERE person IS NOT NULL;
-- The last wave in which it was used.
ALTER TABLE personal_links ADD COLUMN wave TEXT;

-- Its author may read the comment, once scores are released.
ALTER TABLE grades ADD COLUMN is_for_author BOOLEAN NOT NULL DEFAULT FALSE;

-- What an import said of them. Missing if it did not say.
ALTER TABLE respondents ADD COLUMN is_person BOOLEAN;

-- What is hidden and is being removed in steps, or is being added and will be removed if that is broken off.
CREATE TABLE removals (
    holder TEXT PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    kind TEXT NOT NULL CHECK (kind IN ('study', 'run', 'import', 'respondent', 'participants')),
    -- The id of the run, the import or the respondent.
    subject BIGINT NOT NULL,
    last_attempt BIGINT NOT NULL,
    is_addition BOOLEAN NOT NULL,
    held_until BIGINT NOT NULL
);

-- Studies take turns at the checkers.
DROP INDEX answers_to_check;
CREATE INDEX answers_to_check ON answers (study_id, check_due_at) WHERE check_due_at IS NOT NULL;

-- Tells quickly whether anyone is taking a quiz.
CREATE INDEX attempts_under_way ON attempts (id) WHERE stage <> 'finished';

-- The Grade page counts from these alone, since a study's answers lie all over their table.
DROP INDEX answers_in_grading_order;
CREATE INDEX answers_in_grading_order ON answers (study_id, level, question, pile, check_id, attempt_id, check_due_at);
CREATE INDEX answers_checked ON answers (study_id) WHERE check_id <> 0;

-- How often its person has changed anything. A save holds only if this is still what it read.
ALTER TABLE attempts ADD COLUMN touches BIGINT NOT NULL DEFAULT 0;

-- What a write has left to be done in steps, in this order.
CREATE TABLE backlog (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    task TEXT NOT NULL -- JSON
);
