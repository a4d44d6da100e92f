//! The photos and sketches that a person adds to an answer.

use axum::extract::Path;
use engine::attempts::Attempt;
use engine::attempts::drawings::{self, MOST_DRAWINGS, SIZE_LIMIT};
use leptos::prelude::*;
use serde::Deserialize;

use super::visit::Visit;
use crate::components::{Checkbox, DrawnAnswer, FileField};
use crate::web::{Fields, Html, Problem, Reply, html, jpeg};

const REMOVE: &str = "remove";

#[derive(Deserialize)]
pub struct Named {
    hash: String,
}

pub async fn show(visit: Visit, Path(Named { hash }): Path<Named>) -> Reply {
    let attempt = visit.attempt().await?.ok_or_else(Problem::no_such_page)?;
    jpeg(drawings::own(&visit.app.engine, &attempt, &hash).await?)
}

pub async fn save(
    visit: &Visit,
    attempt: &Attempt,
    fields: &Fields,
    file: Option<Vec<u8>>,
) -> engine::Result<()> {
    let removed = fields.pairs().filter(|(name, _)| *name == REMOVE).map(|(_, hash)| hash);
    let removed = Vec::from_iter(removed);
    drawings::change(&visit.app.engine, attempt, visit.position, file, &removed).await
}

pub fn address(visit: &Visit, hash: &str) -> String {
    format!("{}/{hash}", visit.path(super::Stop::Drawing))
}

pub fn fields(visit: &Visit, saved: &[String]) -> Html {
    let hint = &format!(
        "JPEG, PNG or WebP, up to {} MB. Keep your name and face out of it. Its date, place and camera are not kept.",
        SIZE_LIMIT >> 20
    );
    let picture = |(number, hash): (u32, &String)| {
        html! {
            <DrawnAnswer address=address(visit, hash) number />
            <p class="hint">
                <Checkbox name=REMOVE value=hash label=format!("Picture {number} is saved. Tick to remove it.") checked=false />
            </p>
        }
    };
    let label = if saved.is_empty() { "Add a photo or a sketch (optional)" } else { "Add another" };
    html! {
        <div class="drawings" id="drawings">
            {(1..).zip(saved).map(picture).collect_view()}
            {(saved.len() < MOST_DRAWINGS).then(|| html! { <FileField label accept="image/jpeg,image/png,image/webp" hint /> })}
        </div>
    }
}
