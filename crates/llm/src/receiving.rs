//! Takes in a response, streamed or plain, within limits of size and of silence.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::Response;
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::{Instant, timeout};

use crate::api::{Api, Streamed};
use crate::{Failure, FailureKind};

pub const REPLY_LIMIT: usize = 1024 * 1024;
/// JSON can spend six bytes on one byte of text, and reasoning may be longer than the answer.
const BODY_LIMIT: usize = 8 * REPLY_LIMIT;
/// A server that sends only signs of life may be thinking in private, or stuck. It gets so many times the limit.
const WITH_SIGNS_OF_LIFE: u32 = 6;
/// A connection can be used again only once its response has ended.
const LAST_WORDS: Duration = Duration::from_millis(100);

pub struct Incoming {
    response: Response,
    silence: Duration,
}

impl Incoming {
    pub fn new(response: Response, silence: Duration) -> Self {
        Self { response, silence }
    }

    /// JSON, or else its text.
    pub async fn plain(mut self) -> Result<Value, Failure> {
        let first = self.opening().await?;
        self.rest_of_plain(first).await
    }

    /// What it begins with tells the two apart, since servers mislabel both.
    pub async fn reply(mut self, api: Api) -> Result<Value, Failure> {
        let first = self.opening().await?;
        match first.trim_ascii_start().first() {
            None | Some(b'{' | b'[' | b'<') => self.rest_of_plain(first).await,
            _ => self.rest_of_stream(api, first).await,
        }
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Failure> {
        let chunk = timeout(self.silence, self.response.chunk()).await;
        chunk.map_err(|_| silent(self.silence))?.map_err(|error| Failure {
            kind: FailureKind::Broken,
            ..Failure::from_transport(error)
        })
    }

    /// The first chunk that is not blank, or an empty one at the end.
    async fn opening(&mut self) -> Result<Bytes, Failure> {
        let began = Instant::now();
        while let Some(chunk) = self.next().await? {
            if !chunk.trim_ascii().is_empty() {
                return Ok(chunk);
            }
            check_progress(began, self.silence)?;
        }
        Ok(Bytes::new())
    }

    async fn rest_of_plain(mut self, first: Bytes) -> Result<Value, Failure> {
        let (mut bytes, began) = (first.to_vec(), Instant::now());
        while let Some(chunk) = self.next().await? {
            bytes.extend_from_slice(&chunk);
            check_progress(began, self.silence)?;
            if bytes.len() > BODY_LIMIT {
                return Err(too_long());
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        Ok(serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.trim())))
    }

    async fn rest_of_stream(self, api: Api, first: Bytes) -> Result<Value, Failure> {
        let mut streamed = Streamed::default();
        let outcome = self.read_events(api, first, &mut streamed).await;
        match outcome {
            Ok(()) if streamed.is_over || streamed.may_end_here() => Ok(api.whole(streamed)),
            Err(failure) => Err(failure),
            Ok(()) => Err(broken("it ended before the reply did")),
        }
    }

    async fn read_events(
        self,
        api: Api,
        first: Bytes,
        streamed: &mut Streamed,
    ) -> Result<(), Failure> {
        let (length, unparsed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let (silence, mut known, mut grew_at) = (self.silence, 0, Instant::now());
        // Comments never come out of the parser, so the limits are kept on what goes in.
        let chunks = self.chunks(first).map(|chunk| {
            let chunk = chunk?;
            if length.load(Ordering::Relaxed) > known {
                (known, grew_at) = (length.load(Ordering::Relaxed), Instant::now());
            }
            check_progress(grew_at, silence)?;
            let held = known + unparsed.fetch_add(chunk.len(), Ordering::Relaxed);
            if held > BODY_LIMIT { Err(too_long()) } else { Ok(chunk) }
        });
        let mut events = pin!(SseByteStream::new(chunks));
        while let Some(event) = events.try_next().await.map_err(cause_of)? {
            match event.data.as_deref().unwrap_or_default().trim() {
                "" => {}
                "[DONE]" => streamed.is_over = true,
                data if api.add_quickly(streamed, data) => {}
                data => match serde_json::from_str(data) {
                    Ok(said) if event.event.as_deref() == Some("error") => {
                        api.add(streamed, as_error(said))
                    }
                    Ok(said) => api.add(streamed, said),
                    Err(_) if matches!(event.event.as_deref(), Some("ping" | "keepalive")) => {}
                    Err(_) => return Err(broken("a part of it could not be read")),
                },
            }
            length.store(streamed.length(), Ordering::Relaxed);
            unparsed.store(0, Ordering::Relaxed);
            if streamed.is_over {
                let _ = timeout(LAST_WORDS, events.count()).await;
                break;
            }
        }
        Ok(())
    }

    /// With a blank line at the end, which some servers leave off their last event.
    fn chunks(self, first: Bytes) -> impl Stream<Item = Result<Bytes, Failure>> {
        let rest = stream::try_unfold(self, async |mut incoming| {
            Ok(incoming.next().await?.map(|chunk| (chunk, incoming)))
        });
        stream::iter([Ok(first)]).chain(rest).chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]))
    }
}

fn as_error(said: Value) -> Value {
    if said["error"].is_null() { serde_json::json!({ "error": said }) } else { said }
}

fn cause_of(error: sse_stream::Error) -> Failure {
    let own = match error {
        sse_stream::Error::Body(cause) => cause.downcast::<Failure>().ok(),
        _ => None,
    };
    own.map_or_else(|| broken("a part of it could not be read"), |failure| *failure)
}

fn check_progress(since: Instant, silence: Duration) -> Result<(), Failure> {
    let limit = silence * WITH_SIGNS_OF_LIFE;
    if since.elapsed() > limit { Err(silent(limit)) } else { Ok(()) }
}

fn broken(why: &str) -> Failure {
    Failure::lost(FailureKind::Broken, format!("The stream is no answer, because {why}."))
}

pub fn silent(limit: Duration) -> Failure {
    let message = format!(
        "The model said nothing for {} s. If it needs longer, raise the limit on silence.",
        limit.as_secs()
    );
    Failure::lost(FailureKind::Silent, message)
}

pub fn too_long() -> Failure {
    Failure::lost(
        FailureKind::Rejected,
        "The reply is over the limit of 1 MB; set a lower maximum of tokens.",
    )
}
