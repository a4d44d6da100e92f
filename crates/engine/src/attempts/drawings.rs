//! Photos and sketches that are part of an answer. Only their pixels are kept.

use std::io::Cursor;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageReader, Limits, Rgba, RgbaImage, imageops,
};
use quiz::Item;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::Attempt;
use super::answering::no_such_question;
use super::saving::finished;
use crate::access::Seat;
use crate::db::{Json, Statement, sql};
use crate::error::ensure;
use crate::model::{AnswerId, AnswerState, Drawings, ItemId, Pile, Stage};
use crate::{Engine, Error, Result, Word, in_background, token};

pub const SIZE_LIMIT: usize = 15 << 20;
pub const MOST_DRAWINGS: usize = 3;
const LONGEST_SIDE: u32 = 1600;
/// Enough for a photo of 50 million pixels.
const MEMORY_LIMIT: u64 = 200 << 20;

/// One at a time, which bounds the memory that a class's photos take.
static DECODING: Semaphore = Semaphore::const_new(1);

#[derive(Deserialize)]
struct DrawnOn {
    stage: Stage,
    id: AnswerId,
    item_id: ItemId,
    text: String,
    drawings: Drawings,
}

/// Returns only once it is committed. The same picture is never there twice, so a repeat does nothing.
pub async fn change(
    engine: &Engine,
    attempt: &Attempt,
    position: i64,
    file: Option<Vec<u8>>,
    removed: &[&str],
) -> Result<()> {
    const ITEM: &str = "SELECT content FROM answers JOIN items ON items.id = item_id WHERE attempt_id = $1 AND position = $2";
    // The update also makes this attempt's requests take turns.
    const TOUCH: &str = "
        UPDATE attempts SET touches = touches + 1, last_active_at = $1 WHERE id = $2 AND stage <> 'finished'";
    const STORED: &str = "
        SELECT stage, answers.id, item_id, text, drawings FROM answers JOIN attempts ON attempts.id = attempt_id
        WHERE attempt_id = $1 AND answers.position = $2";
    const ADD: &str =
        "INSERT INTO drawings (answer_id, hash, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    const REMOVE: &str = "DELETE FROM drawings WHERE answer_id = $1 AND NOT hash = ANY($2)";
    const SAVE: &str = "
        UPDATE answers SET drawings = $2, state = $3, pile = $4, saved_at = $5, check_due_at = $6,
            revision = revision + 1, check_id = 0
        WHERE id = $1";
    if file.is_none() && removed.is_empty() {
        return Ok(());
    }
    if !attempt.takes_text(None, engine.now()) {
        return Err(attempt.closed());
    }
    attempt.require_in_section(position)?;
    let found = engine.db.optional(sql!(ITEM, attempt.id, position)).await?;
    let Json::<Item>(item) = found.ok_or_else(no_such_question)?;
    ensure(item.takes_drawings, "This question takes no pictures.")?;
    let added = match file {
        Some(file) => Some(cleaned(file).await?),
        None => None,
    };
    let added = added.map(|jpeg| (token::hash(&jpeg), STANDARD.encode(jpeg)));
    let now = engine.now();
    let changing = engine.db.write(async |transaction| {
        transaction.queue(sql!(TOUCH, now, attempt.id));
        let found = transaction.optional(sql!(STORED, attempt.id, position)).await?;
        let DrawnOn { stage, id, item_id, text, drawings } = found.ok_or(Error::Withdrawn)?;
        let mut hashes = drawings.0.clone();
        hashes.retain(|hash| !removed.contains(&hash.as_str()));
        hashes.extend(
            added.as_ref().map(|(hash, _)| hash.clone()).filter(|hash| !hashes.contains(hash)),
        );
        if hashes == drawings.0 {
            return Ok(());
        }
        if stage == Stage::Finished {
            return Err(finished());
        }
        ensure(
            hashes.len() <= MOST_DRAWINGS,
            "An answer can have three pictures. Remove one first.",
        )?;
        transaction.queue(sql!(REMOVE, id, hashes[..]));
        added.iter().for_each(|(hash, data)| transaction.queue(sql!(ADD, id, hash, data)));
        let drawings = Drawings(hashes);
        let is_answered = !drawings.0.is_empty() || !text.trim().is_empty();
        let state = if is_answered { AnswerState::Answered } else { AnswerState::Skipped };
        let pile = (is_answered && !attempt.is_preview)
            .then(|| Pile::with_drawings(item_id, &text, &drawings));
        let due = (pile.is_some() && item.checker.is_some()).then_some(now);
        transaction.queue(sql!(SAVE, id, drawings.stored(), state.word(), pile, now, due));
        Ok(())
    });
    changing.await
}

/// As a JPEG.
pub async fn own(engine: &Engine, attempt: &Attempt, hash: &str) -> Result<Vec<u8>> {
    const OWN: &str = "SELECT data FROM answers JOIN drawings ON answer_id = answers.id WHERE attempt_id = $1 AND hash = $2";
    fetch(engine, sql!(OWN, attempt.id, hash)).await
}

pub async fn to_grade(seat: &Seat, hash: &str) -> Result<Vec<u8>> {
    const IN_STUDY: &str = "
        SELECT data FROM drawings JOIN answers ON answers.id = answer_id
        WHERE hash = $2 AND study_id + 0 = $1 AND pile IS NOT NULL LIMIT 1";
    fetch(&seat.engine, sql!(IN_STUDY, seat.study.id, hash)).await
}

async fn fetch(engine: &Engine, query: Statement) -> Result<Vec<u8>> {
    let data = engine.db.optional::<String>(query).await?;
    let data = data.ok_or_else(|| Error::NotFound("There is no such picture.".into()))?;
    STANDARD.decode(data).map_err(Error::internal)
}

async fn cleaned(file: Vec<u8>) -> Result<Vec<u8>> {
    let too_large = || {
        let advice = "Take it at a lower resolution, or send a screenshot of it.";
        Error::TooLarge(format!(
            "A picture may have 15 MB and 50 million pixels, so this one was not added. {advice}"
        ))
    };
    if file.len() > SIZE_LIMIT {
        return Err(too_large());
    }
    let turn = DECODING.acquire().await.map_err(Error::internal)?;
    let drawn = in_background(move || (redrawn(&file), turn).0).await?;
    drawn.map_err(|error| match error {
        ImageError::Limits(_) => too_large(),
        _ => Error::invalid("That file is no whole JPEG, PNG or WebP picture, so it was not added. A screenshot of it will do."),
    })
}

/// Upright, of a modest size, and on white where it was transparent.
fn redrawn(file: &[u8]) -> std::result::Result<Vec<u8>, ImageError> {
    let (mut reader, mut limits) =
        (ImageReader::new(Cursor::new(file)).with_guessed_format()?, Limits::default());
    limits.max_alloc = Some(MEMORY_LIMIT);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if picture.width().max(picture.height()) > LONGEST_SIDE {
        picture = picture.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    picture.apply_orientation(orientation);
    if picture.color().has_alpha() {
        let mut paper = RgbaImage::from_pixel(picture.width(), picture.height(), Rgba([255; 4]));
        imageops::overlay(&mut paper, &picture.into_rgba8(), 0, 0);
        picture = paper.into();
    }
    let mut jpeg = Vec::new();
    DynamicImage::from(picture.into_rgb8())
        .write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 82))?;
    Ok(jpeg)
}
