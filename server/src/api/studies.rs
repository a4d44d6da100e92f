use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use engine::export::{self, Format, TableName};
use engine::model::{Role, Study};
use engine::results::View;
use engine::{Word, access};
use serde::Serialize;
use staff::streamed;
use utoipa::ToSchema;

use super::{Bearer, Reply, Segments, json};

#[derive(Serialize, ToSchema)]
#[schema(as = Study)]
struct StudyBody {
    name: String,
    title: String,
    version: i64,
    open: bool,
    simulated: bool,
    levels: Vec<String>,
    conditions: Vec<String>,
    form_sets: Vec<String>,
    tables: Vec<String>,
}

impl From<&Study> for StudyBody {
    fn from(study: &Study) -> Self {
        let definition = &study.definition;
        Self {
            name: study.name.clone(),
            title: definition.title.clone(),
            version: study.version,
            open: study.is_open(),
            simulated: study.is_simulated,
            levels: definition.levels.iter().map(|level| level.id.clone()).collect(),
            conditions: definition.conditions.keys().cloned().collect(),
            form_sets: definition.form_sets().into_iter().map(str::to_owned).collect(),
            tables: TableName::each().map(|table| table.word().to_owned()).collect(),
        }
    }
}

/// The studies in which you are a researcher
#[utoipa::path(
    get,
    path = "/api/v1/studies",
    operation_id = "list_studies",
    responses((status = 200, body = [StudyBody]))
)]
pub async fn list(Bearer { engine, account }: Bearer) -> Reply {
    let studies = access::studies_of(&engine, account.caller()).await?;
    let own = studies.iter().filter(|(_, role)| *role >= Role::Researcher);
    json(StatusCode::OK, &Vec::from_iter(own.map(|(study, _)| StudyBody::from(study))))
}

/// One study
#[utoipa::path(
    get,
    path = "/api/v1/studies/{study}",
    operation_id = "get_study",
    params(("study" = String, Path)),
    responses((status = 200, body = StudyBody))
)]
pub async fn show(bearer: Bearer, Segments(study): Segments<String>) -> Reply {
    json(StatusCode::OK, &StudyBody::from(&bearer.permit(&study).await?.study))
}

/// A table, whose columns the table `codebook` explains
#[utoipa::path(
    get,
    path = "/api/v1/studies/{study}/tables/{table}",
    operation_id = "get_table",
    params(
        ("study" = String, Path),
        ("table" = String, Path, description = "One of the study's `tables`, or `all` for a workbook"),
        ("format" = Option<String>, Query, description = "json (the default), csv, xlsx, latex or markdown"),
        ("by" = Option<Vec<String>>, Query,
            description = "A condition, question, form, form_set, study_version, run, import or a background answer to split by"),
        ("where" = Option<Vec<String>>, Query, description = "NAME=VALUE, for any of those or the population"),
        ("group" = Option<Vec<String>>, Query, description = "A group to show in place of its populations"),
        ("interval" = Option<String>, Query, description = "mid-p (the default), bounded, t or bootstrap"),
        ("with_excluded" = Option<bool>, Query),
        ("without_flagged" = Option<bool>, Query),
        ("skipped" = Option<String>, Query, description = "lowest-score or left-out"),
        ("shared_questions" = Option<bool>, Query),
    ),
    responses((status = 200, description = "In JSON, an object for each row", body = [Object]))
)]
pub async fn table(
    bearer: Bearer,
    Segments((study, table)): Segments<(String, String)>,
    RawQuery(query): RawQuery,
) -> Reply {
    let pairs: Vec<(String, String)> =
        url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect();
    let (formats, others): (Vec<_>, Vec<_>) = pairs
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .partition(|(name, _)| *name == "format");
    let format = formats.last().map_or(Ok(Format::Json), |(_, word)| word.parse())?;
    let download = export::export(
        &bearer.permit(&study).await?,
        table.parse()?,
        format,
        View::from_pairs(others)?,
    )
    .await?;
    Ok(([(CONTENT_TYPE, format.media_type())], streamed(download)).into_response())
}
