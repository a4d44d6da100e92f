//! How the provider behaved, where the results depend on it. A notice's first sentence goes into the methods.

use llm::{CallSettings, Ending, Reply};

use super::history::Memory;
use crate::db::{Statement, sql};
use crate::model::RunId;

const FOLDED: &str =
    "The model refused the system role, so the system prompt was put before the first question.";
const NO_TEMPERATURE: &str =
    "The model refused a temperature, so the samples were drawn at its own default.";
const UNCLEAR: &str = "The provider did not say of some replies that they were whole, so people \
    grade those. They are stored as truncated, with any reason that it gave.";
const DOUBTFUL: &str = "The provider counted no more input tokens for a later turn than for the one before, \
    so it may be dropping earlier turns. Check its context length.";
const LOST: &str = "The provider dropped earlier turns of some sessions, which ended there. Give it a longer context, and resume.";

pub fn of(asked: &CallSettings, reply: &Reply, memory: &Memory) -> Vec<String> {
    let lower_limit = reply.sent.max_tokens.filter(|_| reply.sent.max_tokens != asked.max_tokens);
    let fixed = [
        (reply.were_instructions_folded, FOLDED),
        (reply.sent.temperature != asked.temperature, NO_TEMPERATURE),
        (reply.ending == Ending::Unclear, UNCLEAR),
        (*memory == Memory::Doubtful, DOUBTFUL),
        (*memory == Memory::Lost, LOST),
    ];
    let fixed = fixed.into_iter().filter(|(holds, _)| *holds).map(|(_, notice)| notice.to_owned());
    let lowered =
        lower_limit.map(|limit| format!("The model refused a higher token limit than {limit}."));
    fixed.chain(lowered).collect()
}

/// Each is kept once, on a line of its own.
pub fn add(run: RunId, notice: &str) -> Statement {
    const ADD: &str = "
        UPDATE runs SET notice = COALESCE(notice || $3, '') || $1
        WHERE id = $2 AND (notice IS NULL OR REPLACE(notice, $1, '') = notice)";
    sql!(ADD, notice, run, "\n")
}
