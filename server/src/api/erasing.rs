use axum::extract::RawQuery;
use axum::http::StatusCode;
use engine::access::Permit;
use engine::erasing::{self, Extent, Scope};
use engine::model::{Batch, ImportId, RunId};
use engine::{Error, runs};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::{Bearer, Reply, Segments, json};

#[derive(Serialize, ToSchema)]
#[schema(as = Erasure)]
struct ErasureBody {
    /// False without `yes`, when the counts are of what would go.
    erased: bool,
    respondents: usize,
    answers: usize,
    grades: usize,
}

#[derive(Default, IntoParams)]
#[into_params(parameter_in = Query)]
struct ErasureQuery {
    /// Without it nothing is changed.
    yes: Option<bool>,
    /// A respondent's, if several have that name.
    population: Option<String>,
}

impl ErasureQuery {
    fn read(RawQuery(query): RawQuery) -> engine::Result<Self> {
        let mut read = Self::default();
        for (name, value) in url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
            match (&*name, value.parse()) {
                ("yes", Ok(yes)) => read.yes = Some(yes),
                ("population", _) => read.population = Some(value.into_owned()),
                // `?run=3` must not be taken for the whole study.
                _ => {
                    return Err(Error::Invalid(format!(
                        "`{name}={value}` cannot be read. To erase, add yes=true."
                    )));
                }
            }
        }
        Ok(read)
    }

    async fn erase(self, permit: &Permit, scope: Scope) -> Reply {
        if self.population.is_some() && !matches!(scope, Scope::Respondent(_)) {
            return Err(Error::Invalid(
                "`population` is only for telling respondents apart.".into(),
            )
            .into());
        }
        let Extent { respondents, answers, grades } = erasing::extent(permit, scope).await?;
        let erased = self.yes == Some(true);
        if erased {
            erasing::erase(permit, scope).await?;
        }
        json(StatusCode::OK, &ErasureBody { erased, respondents, answers, grades })
    }
}

/// Erase a study with all its data
#[utoipa::path(
    delete,
    path = "/api/v1/studies/{study}",
    operation_id = "delete_study",
    params(("study" = String, Path), ErasureQuery),
    responses((status = 200, body = ErasureBody))
)]
pub async fn study(bearer: Bearer, Segments(study): Segments<String>, query: RawQuery) -> Reply {
    ErasureQuery::read(query)?.erase(&bearer.permit(&study).await?, Scope::Study).await
}

/// Erase a run with its sessions
#[utoipa::path(
    delete,
    path = "/api/v1/runs/{run}",
    operation_id = "delete_run",
    params(("run" = i64, Path), ErasureQuery),
    responses((status = 200, body = ErasureBody))
)]
pub async fn run(
    Bearer { engine, account }: Bearer,
    Segments(id): Segments<RunId>,
    query: RawQuery,
) -> Reply {
    let (_, permit) = runs::find(&engine, account.caller(), id).await?;
    ErasureQuery::read(query)?.erase(&permit, Scope::Batch(Batch::Run(id))).await
}

/// Erase an import with its respondents
#[utoipa::path(
    delete,
    path = "/api/v1/studies/{study}/imports/{import}",
    operation_id = "delete_import",
    params(("study" = String, Path), ("import" = i64, Path), ErasureQuery),
    responses((status = 200, body = ErasureBody))
)]
pub async fn import(
    bearer: Bearer,
    Segments((study, id)): Segments<(String, ImportId)>,
    query: RawQuery,
) -> Reply {
    ErasureQuery::read(query)?
        .erase(&bearer.permit(&study).await?, Scope::Batch(Batch::Import(id)))
        .await
}

/// Erase one respondent, as the table `respondents` names them
#[utoipa::path(
    delete,
    path = "/api/v1/studies/{study}/respondents/{respondent}",
    operation_id = "delete_respondent",
    params(("study" = String, Path), ("respondent" = String, Path), ErasureQuery),
    responses((status = 200, body = ErasureBody))
)]
pub async fn respondent(
    bearer: Bearer,
    Segments((study, name)): Segments<(String, String)>,
    query: RawQuery,
) -> Reply {
    let (permit, query) = (bearer.permit(&study).await?, ErasureQuery::read(query)?);
    let id = erasing::find_respondent(&permit, &name, query.population.as_deref()).await?;
    query.erase(&permit, Scope::Respondent(id)).await
}
