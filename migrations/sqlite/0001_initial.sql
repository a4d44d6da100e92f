-- Times are milliseconds since 1970 in UTC. Secrets are stored as SHA-256 hashes.
-- Columns that are described as JSON are never queried into.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    -- The name in lower case, folded by the program so that both databases agree.
    name_key TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('admin', 'researcher', 'grader')),
    created_at BIGINT NOT NULL
);

CREATE TABLE sign_ins (
    token_hash TEXT PRIMARY KEY,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    expires_at BIGINT NOT NULL
);

-- Revoking a token deletes its row.
CREATE TABLE api_tokens (
    id INTEGER PRIMARY KEY,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    name TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);

-- The name is hashed, because people sometimes type their password into that box.
CREATE TABLE sign_in_tries (
    name_hash TEXT NOT NULL,
    tried_at BIGINT NOT NULL
);
CREATE INDEX sign_in_tries_by_name ON sign_in_tries (name_hash);

CREATE TABLE studies (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    is_open BOOLEAN NOT NULL,
    is_simulated BOOLEAN NOT NULL,
    -- The share of answers that two people grade.
    double_percent BIGINT NOT NULL DEFAULT 20 CHECK (double_percent BETWEEN 0 AND 100),
    counts_judge BOOLEAN NOT NULL DEFAULT FALSE,
    recruiting TEXT NOT NULL DEFAULT '{}', -- JSON: times, the cap, credit, the debrief
    -- Signs completion codes, and makes the tokens of people from Prolific.
    secret TEXT NOT NULL,
    -- All that is kept of those who withdrew.
    withdrawn BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

-- Rows never change. Editing a version that has no attempts adds a row with the same number.
CREATE TABLE study_versions (
    id INTEGER PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    number BIGINT NOT NULL,
    -- The study file, which holds the questions and forms.
    source TEXT NOT NULL,
    data TEXT NOT NULL, -- JSON: the hash of each data set that was loaded in place of the file's own
    created_at BIGINT NOT NULL
);
CREATE INDEX study_versions_by_study ON study_versions (study_id, id);

CREATE TABLE images (
    hash TEXT PRIMARY KEY,
    media_type TEXT NOT NULL,
    data TEXT NOT NULL -- Base64
);

-- One link for many people, which has a code, or a batch of personal ones.
CREATE TABLE link_sets (
    id INTEGER PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    code TEXT UNIQUE,
    population TEXT,
    created_at BIGINT NOT NULL
);

-- The token becomes the attempt's own.
CREATE TABLE personal_links (
    token_hash TEXT PRIMARY KEY,
    link_set_id BIGINT NOT NULL REFERENCES link_sets (id),
    is_used BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX personal_links_by_set ON personal_links (link_set_id);

CREATE TABLE rubrics (
    id INTEGER PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    definition TEXT NOT NULL, -- JSON
    -- Answers that were graded under this version are to be graded again.
    is_requeued BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (study_id, name, version)
);

CREATE TABLE memberships (
    study_id BIGINT NOT NULL REFERENCES studies (id),
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    role TEXT NOT NULL CHECK (role IN ('researcher', 'grader')),
    PRIMARY KEY (study_id, account_id)
);

-- A row is deleted when its link is used. The set-up link is an invitation to be the admin.
CREATE TABLE invitations (
    token_hash TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('admin', 'researcher', 'grader')),
    study_id BIGINT REFERENCES studies (id),
    expires_at BIGINT NOT NULL
);

-- Never changed. Versions name one by its hash.
CREATE TABLE data_sets (
    hash TEXT PRIMARY KEY,
    content TEXT NOT NULL -- JSON: the rows
);

-- Never changed, so an answer keeps the wording that was shown. Equal items share a row.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    content_hash TEXT NOT NULL,
    question TEXT NOT NULL,
    level TEXT NOT NULL,
    pairing_key TEXT NOT NULL,
    checker TEXT,
    content TEXT NOT NULL, -- JSON: prompt, figure, key, reference answer, checker
    UNIQUE (study_id, content_hash)
);

-- Those that an admin added. The others come from the environment.
CREATE TABLE providers (
    name TEXT PRIMARY KEY,
    protocol TEXT NOT NULL,
    base_url TEXT NOT NULL,
    -- Encrypted under a key that is not in the database, and bound to the base URL.
    sealed_key TEXT
);

CREATE TABLE model_lists (
    provider TEXT NOT NULL,
    base_url TEXT NOT NULL,
    models TEXT NOT NULL, -- JSON
    listed_at BIGINT NOT NULL,
    PRIMARY KEY (provider, base_url)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    study_version_id BIGINT NOT NULL REFERENCES study_versions (id),
    plan TEXT NOT NULL, -- JSON: provider, model, settings, forms, seed; never a key
    status TEXT NOT NULL CHECK (status IN ('running', 'paused', 'finished', 'cancelled')),
    pause_reason TEXT,
    -- Something about how the provider behaved that the results depend on.
    notice TEXT,
    -- What the spending cap counts. Where a call reported no usage, it is estimated.
    input_tokens BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    estimated_calls BIGINT NOT NULL DEFAULT 0,
    -- A terminal's run may need that terminal's environment, so servers leave it alone.
    driver TEXT NOT NULL CHECK (driver IN ('server', 'terminal')),
    lease_holder TEXT,
    lease_until BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX runs_by_status ON runs (status);

-- Withdrawal deletes respondents, attempts and answers, and their ids must not be used again.
CREATE TABLE respondents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    kind TEXT NOT NULL CHECK (kind IN ('person', 'model', 'imported')),
    -- Unknown until a person has answered the background questions.
    population TEXT,
    -- What an imported table called them.
    label TEXT,
    -- A hash of their imported answers, by which a later table is known to repeat them.
    fingerprint TEXT,
    -- Their link set the population, so they are not asked for it.
    has_given_population BOOLEAN NOT NULL DEFAULT FALSE,
    background TEXT NOT NULL DEFAULT '{}' -- JSON
);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    respondent_id BIGINT NOT NULL REFERENCES respondents (id),
    study_id BIGINT NOT NULL REFERENCES studies (id),
    study_version_id BIGINT NOT NULL REFERENCES study_versions (id),
    token_hash TEXT UNIQUE,
    -- A hash of the consent text that was accepted.
    consent_version TEXT,
    -- The code of the shared link that the person came by.
    shared_link TEXT,
    -- The person whose items a model session was given.
    replay_of BIGINT REFERENCES attempts (id),
    is_preview BOOLEAN NOT NULL,
    run_id BIGINT REFERENCES runs (id),
    session_index BIGINT,
    seed BIGINT NOT NULL,
    form_set TEXT,
    form TEXT,
    conditions TEXT NOT NULL DEFAULT '{}', -- JSON
    self_ratings TEXT NOT NULL DEFAULT '{}', -- JSON: every rating, also one that led to a reroute
    self_rating BIGINT, -- of what the form is about
    stage TEXT NOT NULL
        CHECK (stage IN ('background', 'self_rating', 'questions', 'finished', 'failed')),
    -- The question to resume at; one past the last is the closing page.
    position BIGINT NOT NULL DEFAULT 1,
    feedback TEXT NOT NULL DEFAULT '',
    feedback_page BIGINT NOT NULL DEFAULT 0,
    feedback_edit BIGINT NOT NULL DEFAULT 0,
    -- Set when a researcher has excluded it by hand.
    exclusion_reason TEXT,
    started_at BIGINT NOT NULL,
    last_active_at BIGINT NOT NULL,
    UNIQUE (run_id, session_index)
);
CREATE INDEX attempts_by_study ON attempts (study_id, id);
CREATE INDEX attempts_by_replayed ON attempts (replay_of) WHERE replay_of IS NOT NULL;
CREATE INDEX attempts_by_respondent ON attempts (respondent_id);

-- The examples that an attempt opens with.
CREATE TABLE worked_items (
    attempt_id BIGINT NOT NULL REFERENCES attempts (id),
    position BIGINT NOT NULL,
    item_id BIGINT NOT NULL REFERENCES items (id),
    PRIMARY KEY (attempt_id, position)
);

-- Kept apart, so that no table of answers holds these ids.
CREATE TABLE prolific_visits (
    attempt_id BIGINT PRIMARY KEY REFERENCES attempts (id),
    study_id BIGINT NOT NULL REFERENCES studies (id),
    participant TEXT NOT NULL,
    prolific_study TEXT NOT NULL,
    session TEXT NOT NULL,
    UNIQUE (study_id, participant)
);

-- The shuffled blocks of random assignment. A place leaves when its attempt finishes.
CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    study_version_id BIGINT NOT NULL REFERENCES study_versions (id),
    -- What is being assigned, such as the forms of one algorithm.
    lottery TEXT NOT NULL,
    outcome TEXT NOT NULL,
    attempt_id BIGINT REFERENCES attempts (id),
    held_until BIGINT NOT NULL
);
CREATE INDEX places_by_lottery ON places (study_version_id, lottery, held_until);
CREATE INDEX places_by_attempt ON places (attempt_id);

CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    attempt_id BIGINT NOT NULL REFERENCES attempts (id),
    position BIGINT NOT NULL,
    item_id BIGINT NOT NULL REFERENCES items (id),
    -- Copies of the item's, so that one index gives the order of grading.
    study_id BIGINT NOT NULL REFERENCES studies (id),
    level TEXT NOT NULL,
    question TEXT NOT NULL,
    -- A hash that identical answers to one item share. Missing while there is nothing to grade.
    pile TEXT,
    -- Random, and all that graders see: consecutive ids would give a run away.
    blind_id BIGINT NOT NULL UNIQUE,
    state TEXT NOT NULL CHECK (state IN
        ('answered', 'skipped', 'truncated', 'refused', 'failed', 'not_reached', 'not_asked')),
    text TEXT NOT NULL,
    -- Rises when the text changes.
    revision BIGINT NOT NULL DEFAULT 0,
    -- Which edit in which page load wrote the text, so that a late autosave cannot undo a newer one.
    page BIGINT NOT NULL DEFAULT 0,
    edit BIGINT NOT NULL DEFAULT 0,
    saved_at BIGINT,
    -- How long a person was at the question, without their breaks.
    spent_ms BIGINT NOT NULL DEFAULT 0,
    -- Set while the answer waits for its checker.
    check_due_at BIGINT,
    -- Drawn once, when a checker first settles the answer.
    is_audited BOOLEAN,
    UNIQUE (attempt_id, position)
);
CREATE INDEX answers_in_grading_order ON answers (study_id, level, question, pile);
CREATE INDEX answers_by_pile ON answers (pile, is_audited);
CREATE INDEX answers_to_check ON answers (check_due_at) WHERE check_due_at IS NOT NULL;

CREATE TABLE audit_strata (
    study_id BIGINT NOT NULL REFERENCES studies (id),
    population TEXT NOT NULL,
    settled BIGINT NOT NULL,
    sampled BIGINT NOT NULL,
    PRIMARY KEY (study_id, population)
);

-- One model call. Its messages are the system prompt and the attempt's earlier items and answers.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    answer_id BIGINT NOT NULL REFERENCES answers (id),
    settings TEXT NOT NULL, -- JSON
    state TEXT NOT NULL CHECK (state IN ('answered', 'truncated', 'refused', 'failed')),
    text TEXT,
    -- Under self-consistency, the value that it gave.
    vote TEXT,
    reasoning TEXT,
    finish_reason TEXT,
    returned_model TEXT,
    input_tokens BIGINT,
    output_tokens BIGINT,
    cached_tokens BIGINT,
    reasoning_tokens BIGINT,
    error TEXT,
    started_at BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL
);
CREATE INDEX samples_by_answer ON samples (answer_id);

-- A grader who changes their mind adds a row. Only `taken_back_at` is ever updated.
-- A checker's grade is for one revision of one answer. Any other is for the whole pile.
CREATE TABLE grades (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    answer_id BIGINT NOT NULL REFERENCES answers (id),
    answer_revision BIGINT NOT NULL,
    pile TEXT CHECK ((pile IS NULL) = (source = 'checker')),
    source TEXT NOT NULL CHECK (source IN ('person', 'adjudication', 'checker', 'judge')),
    -- An account's name, a checker and its version, or a judge's model.
    grader TEXT NOT NULL,
    account_id BIGINT REFERENCES accounts (id),
    -- Only a checker may leave the score open.
    score_numerator BIGINT CHECK (score_numerator IS NOT NULL OR source = 'checker'),
    score_denominator BIGINT CHECK (score_denominator > 0),
    is_certain BOOLEAN NOT NULL DEFAULT FALSE,
    axes TEXT NOT NULL, -- JSON: each axis, and whether it was met
    tags TEXT NOT NULL, -- JSON
    comment TEXT NOT NULL,
    rubric_id BIGINT NOT NULL REFERENCES rubrics (id),
    created_at BIGINT NOT NULL,
    -- Names the act at the desk that gave it, so that the act can be repeated or undone.
    stamp TEXT,
    taken_back_at BIGINT
);
CREATE INDEX grades_by_answer ON grades (answer_id);
CREATE INDEX grades_by_pile ON grades (pile, source);
CREATE INDEX grades_by_account ON grades (account_id, id) WHERE account_id IS NOT NULL;

CREATE TABLE grading_leases (
    study_id BIGINT NOT NULL REFERENCES studies (id),
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    duty TEXT NOT NULL CHECK (duty IN ('grade', 'adjudicate')),
    pile TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (pile, duty, account_id)
);

-- A grader's request that a researcher look at a pile.
CREATE TABLE flags (
    id INTEGER PRIMARY KEY,
    answer_id BIGINT NOT NULL REFERENCES answers (id),
    pile TEXT NOT NULL,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    comment TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    stamp TEXT NOT NULL,
    -- The researcher who adjudicated or dismissed it, their act, and what they wrote back.
    closed_by BIGINT REFERENCES accounts (id),
    closing_stamp TEXT,
    reply TEXT NOT NULL DEFAULT ''
);
CREATE INDEX flags_by_pile ON flags (pile);

-- A model judge's pass over a study.
CREATE TABLE judgings (
    id INTEGER PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies (id),
    -- Who agreed to send the answers there.
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    route TEXT NOT NULL, -- JSON: the provider and its address
    model TEXT NOT NULL,
    stop_reason TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE judge_calls (
    id INTEGER PRIMARY KEY,
    judging_id BIGINT NOT NULL REFERENCES judgings (id),
    answer_id BIGINT NOT NULL REFERENCES answers (id),
    -- Set until the call has been made.
    due_at BIGINT,
    reply TEXT,
    -- Why it gave no grade.
    problem TEXT
);
CREATE INDEX judge_calls_by_judging ON judge_calls (judging_id);
CREATE INDEX judge_calls_due ON judge_calls (due_at) WHERE due_at IS NOT NULL;

-- Makes importing the same table twice harmless.
CREATE TABLE imports (
    study_id BIGINT NOT NULL REFERENCES studies (id),
    content_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (study_id, content_hash)
);

-- A file between its preview and its import. It is deleted then, or after an hour.
CREATE TABLE uploads (
    token_hash TEXT PRIMARY KEY,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    data TEXT NOT NULL, -- Base64
    expires_at BIGINT NOT NULL
);
