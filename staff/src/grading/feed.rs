//! What the desk's island asks for in the background.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use engine::access::Seat;
use engine::model::BlindId;
use engine::{Error, grading};
use serde::Deserialize;

use super::desk::{self, AnswerPath, Marking};
use super::sheet::sheet_view;
use app::web::{Form, Problem, Query, Reply, fragment};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InHand {
    after: Option<BlindId>,
    /// With none in hand, the island sends one that is empty.
    held: Vec<Option<BlindId>>,
}

impl InHand {
    fn held(&self) -> Vec<BlindId> {
        self.held.iter().flatten().copied().collect()
    }
}

/// Leases the next answer and gives its sheet, or 204 if there is none.
pub async fn next_sheet(seat: Seat, form: Form<InHand>) -> Reply {
    let in_hand = form.value?;
    let Some(id) = grading::next(&seat, in_hand.after, &in_hand.held()).await? else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    fragment(sheet_view(&grading::sheet(&seat, id).await?, seat.account.id, None, false))
}

/// 204 once it is committed; otherwise the reason, as text. 412 says that other sheets are stale too.
pub async fn save(seat: Seat, path: AnswerPath, form: Form<Marking>) -> Reply {
    let id = path?.1;
    let Err(error) = async { desk::act(&seat, id, &form.value?).await }.await else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let is_stale = matches!(error, Error::RubricChanged);
    let Problem { status, message, .. } = error.into();
    Ok((if is_stale { StatusCode::PRECONDITION_FAILED } else { status }, message).into_response())
}

pub async fn left(seat: Seat) -> Reply {
    Ok(grading::workload(&seat).await?.left.to_string().into_response())
}

pub async fn release(seat: Seat, Query(in_hand): Query<InHand>) -> Reply {
    grading::release(&seat, &in_hand.held()).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}
