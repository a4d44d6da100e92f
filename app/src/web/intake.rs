//! Bounds the memory and the time that the bodies of requests can take.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use futures::stream::{BoxStream, Stream, StreamExt, try_unfold};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout, timeout_at};

use super::connections::SILENCE;
use super::{form, upload};

const KB: u64 = 1024;
/// An ordinary save, which never waits for room.
const SMALL: u64 = 16 * KB;
/// The longest answer, with each of its bytes escaped.
const LONG_ANSWER: u64 = 256 * KB;
/// Of a file that anyone may send. Staff's can be larger.
const PHOTO: u64 = 16 * KB * KB;
/// In bytes a second, on average.
const SLOWEST: u64 = 4 * KB;

// In KB. Each kind of body has room of its own, so that no flood of one keeps out another.
static LONG_ANSWERS: Semaphore = Semaphore::const_new(64 * 1024);
static OVERLONG_FORMS: Semaphore = Semaphore::const_new(32 * 1024);
static FILES: Semaphore = Semaphore::const_new(128 * 1024);

/// Waits for room, which the caller must hold until it has replied. Nothing is read meanwhile.
/// `None` if none comes free.
pub async fn admit(request: Request) -> Option<(Request, Option<SemaphorePermit<'static>>)> {
    let kind = request.headers().get(CONTENT_TYPE);
    let has_files = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
    let (room, size) = match request.body().size_hint().upper().unwrap_or(u64::MAX) {
        0 => return Some((request, None)),
        1..=SMALL => return Some((request.map(paced), None)),
        size if size <= LONG_ANSWER => (&LONG_ANSWERS, size),
        size if has_files => (&FILES, size.min(PHOTO)),
        size => (&OVERLONG_FORMS, size.min(form::BODY_LIMIT as u64)),
    };
    let room = timeout(SILENCE, room.acquire_many(size.div_ceil(KB) as u32)).await;
    // If it is turned away, this drains it.
    let request = request.map(paced);
    Some((request, room.ok()?.ok()))
}

/// It fails once its sender falls silent, or is too slow.
fn paced(body: Body) -> Body {
    let began = Instant::now();
    let parts = try_unfold((body.into_data_stream(), 0), move |(mut parts, size)| async move {
        let deadline = Instant::now().min(began + Duration::from_secs(size / SLOWEST)) + SILENCE;
        let part =
            timeout_at(deadline, parts.next()).await.map_err(axum::Error::new)?.transpose()?;
        Ok(part.map(|part| {
            let size = size + part.len() as u64;
            (part, (parts, size))
        }))
    });
    Body::from_stream(Draining(Some(parts.boxed())))
}

/// What a handler leaves is read and thrown away. Otherwise the connection would be reset under a
/// sender who has yet to read the refusal, and a proxy would take this server for dead.
struct Draining(Option<BoxStream<'static, Result<Bytes, axum::Error>>>);

impl Stream for Draining {
    type Item = Result<Bytes, axum::Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(parts) = &mut self.0 else { return Poll::Ready(None) };
        let part = parts.poll_next_unpin(context);
        if let Poll::Ready(None | Some(Err(_))) = part {
            self.0 = None;
        }
        part
    }
}

impl Drop for Draining {
    fn drop(&mut self) {
        let Some(mut parts) = self.0.take() else { return };
        tokio::spawn(async move {
            let mut size = 0;
            while size <= upload::BODY_LIMIT
                && let Some(Ok(part)) = parts.next().await
            {
                size += part.len() as u64;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use axum::body::to_bytes;
    use futures::FutureExt;

    use super::*;

    fn sending(part: usize, seconds: u64, parts: usize) -> Body {
        Body::from_stream(futures::stream::iter(0..parts).then(move |_| async move {
            tokio::time::sleep(Duration::from_secs(seconds)).await;
            Ok::<_, axum::Error>(vec![0; part])
        }))
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_phone_is_waited_for_but_not_silence_or_a_trickle() {
        for (body, arrives) in [
            (sending(100_000, 20, 100), true),
            (sending(100_000, 31, 2), false),
            (sending(1, 10, 9), false),
        ] {
            assert_eq!(to_bytes(paced(body), usize::MAX).await.is_ok(), arrives);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn overlong_forms_wait_for_room_and_keep_no_answer_out() {
        let admitted = |size| admit(Request::new(vec![0; size].into())).now_or_never();
        let held = Vec::from_iter(std::iter::from_fn(|| admitted(form::BODY_LIMIT)).take(100));
        assert_eq!(held.len(), 8);
        assert!(admitted(200 * 1024).is_some());
        assert!(admit(Request::new(vec![0; form::BODY_LIMIT].into())).await.is_none());
        drop(held);
        assert!(admitted(form::BODY_LIMIT).is_some());
    }
}
