//! The addresses of the staff's pages. A participant's are `participant::Stop`s.

use axum::extract::rejection::PathRejection;
use axum_extra::routing::TypedPath;
use engine::model::{AccountId, ApiTokenId, AttemptId, BlindId, ImportId, LinkSetId, RunId};
use serde::Deserialize;

use super::Problem;

pub const HOME: &str = "/";
pub const SIGN_IN: &str = "/sign-in";
pub const SIGN_OUT: &str = "/sign-out";
pub const TOKENS: &str = "/tokens";
pub const PASSWORD: &str = "/password";
pub const ADMIN: &str = "/admin";
pub const PROVIDERS: &str = "/admin/providers";
pub const NEW_STUDY: &str = "/new";
pub const NEW_FROM_FILE: &str = "/new/file";
pub const NEW_FROM_TABLE: &str = "/import";
pub const DEMO: &str = "/demo";

/// Each is an extractor, has its pattern as `PATH`, and makes an address with `to`.
macro_rules! paths {
    ($($name:ident($($part:ident: $kind:ty),+) $pattern:tt)+) => {$(
        #[derive(TypedPath, Deserialize)]
        #[typed_path($pattern, rejection(Problem))]
        pub struct $name {
            $(pub $part: $kind),+
        }

        impl $name {
            pub fn to($($part: impl Into<$kind>),+) -> String {
                Self { $($part: $part.into()),+ }.to_string()
            }
        }
    )+};
}

paths! {
    SetUp(token: String) "/setup/{token}"
    Join(token: String) "/join/{token}"
    Reset(token: String) "/reset/{token}"
    OneAccount(account: AccountId) "/admin/accounts/{account}"
    RevokeToken(token: ApiTokenId) "/tokens/{token}/revoke"
    TestProvider(provider: String) "/admin/providers/{provider}/test"
    RemoveProvider(provider: String) "/admin/providers/{provider}/remove"
    Image(hash: String) "/images/{hash}"
    StudyHome(study: String) "/studies/{study}"

    Design(study: String) "/studies/{study}/design"
    TakeDirections(study: String) "/studies/{study}/design/directions"
    TakeNewer(study: String) "/studies/{study}/design/update"
    Decide(study: String) "/studies/{study}/design/decide"
    DownloadFile(study: String) "/studies/{study}/study.toml"
    EditFile(study: String) "/studies/{study}/file"
    EditPart(study: String, kind: String) "/studies/{study}/edit/{kind}"
    RemovePart(study: String, kind: String) "/studies/{study}/edit/{kind}/remove"
    AsModel(study: String, form: String) "/studies/{study}/forms/{form}"
    Data(study: String) "/studies/{study}/data"
    Preview(study: String) "/preview/{study}/new"
    Planning(study: String) "/studies/{study}/plan"

    Collect(study: String) "/studies/{study}/collect"
    Open(study: String) "/studies/{study}/open"
    Close(study: String) "/studies/{study}/close"
    ImportTable(study: String) "/studies/{study}/import"
    Recruit(study: String) "/studies/{study}/recruiting"
    SharedLinks(study: String) "/studies/{study}/links"
    PersonalLinks(study: String) "/studies/{study}/links/personal"
    RevokeLinks(study: String, set: LinkSetId) "/studies/{study}/links/{set}/revoke"
    QrCode(study: String) "/studies/{study}/qr.svg"
    Codes(study: String) "/studies/{study}/codes"
    Prolific(study: String) "/studies/{study}/prolific.csv"
    OneAttempt(study: String, attempt: AttemptId) "/studies/{study}/attempts/{attempt}"
    Exclude(study: String, attempt: AttemptId) "/studies/{study}/attempts/{attempt}/exclusion"
    OneImport(study: String, import: ImportId) "/studies/{study}/imports/{import}"
    Rename(study: String) "/studies/{study}/rename"
    SetAside(study: String) "/studies/{study}/set-aside"
    Delete(study: String) "/studies/{study}/delete"
    Records(study: String) "/studies/{study}/records"
    Retention(study: String) "/studies/{study}/retention"
    StartRun(study: String) "/studies/{study}/runs"
    OneRun(run: RunId) "/runs/{run}"
    RunProgress(run: RunId) "/runs/{run}/progress"
    PauseRun(run: RunId) "/runs/{run}/pause"
    ResumeRun(run: RunId) "/runs/{run}/resume"
    UpdateRun(run: RunId) "/runs/{run}/update"
    CancelRun(run: RunId) "/runs/{run}/cancel"

    Grading(study: String) "/studies/{study}/grade"
    Queue(study: String, duty: String) "/studies/{study}/{duty}"
    Drawing(study: String, hash: String) "/studies/{study}/drawings/{hash}"
    Recheck(study: String) "/studies/{study}/recheck"
    Settled(study: String) "/studies/{study}/settled"
    Overrule(study: String, answer: BlindId) "/studies/{study}/settled/{answer}"
    DoubleMarking(study: String) "/studies/{study}/double-marking"
    Requeue(study: String) "/studies/{study}/requeue"
    Invite(study: String) "/studies/{study}/invitations"
    RevokeInvitation(study: String, hash: String) "/studies/{study}/invitations/{hash}/revoke"
    RemoveMember(study: String, account: AccountId) "/studies/{study}/members/{account}/remove"
    GradersAgreement(study: String) "/studies/{study}/agreement"
    Judge(study: String) "/studies/{study}/judge"
    JudgeProgress(study: String) "/studies/{study}/judge/progress"
    StopJudge(study: String) "/studies/{study}/judge/stop"
    CountJudge(study: String) "/studies/{study}/judge/counting"

    Scores(study: String) "/studies/{study}/results"
    Comparisons(study: String) "/studies/{study}/results/comparisons"
    Pair(study: String) "/studies/{study}/results/pair"
    Questions(study: String) "/studies/{study}/results/questions"
    ShownPopulations(study: String) "/studies/{study}/results/populations"
    Figures(study: String) "/studies/{study}/results/figures"
    Counted(study: String) "/studies/{study}/results/counted"
    Downloads(study: String) "/studies/{study}/results/downloads"
    CellAnswers(study: String) "/studies/{study}/results/answers"
    TableFile(study: String, file: String) "/studies/{study}/export/{file}"
    FigureFile(study: String, file: String) "/studies/{study}/figures/{file}"
    Report(study: String) "/studies/{study}/report.html"
    Paper(study: String) "/studies/{study}/paper.zip"
    Replication(study: String) "/studies/{study}/replication.zip"
}

/// With no pairs, the path alone.
pub fn with_query<'a>(
    path: String,
    pairs: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>,
) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    if query.is_empty() { path } else { format!("{path}?{query}") }
}

impl From<PathRejection> for Problem {
    fn from(_: PathRejection) -> Self {
        Self::no_such_page()
    }
}
