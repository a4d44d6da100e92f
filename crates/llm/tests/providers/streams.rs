//! Streams that are whole, cut, broken or silent, from a server that writes raw bytes.

use std::time::Duration;

use llm::{
    Billing, CallSettings, Client, Ending, Failure, FailureKind, Message, Protocol, Reply, Speaker,
};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::client;

const SHAPES: [(Protocol, &str); 3] =
    [(Protocol::OpenAi, "/v1"), (Protocol::OpenAi, "/v1/responses"), (Protocol::Anthropic, "")];

#[derive(Clone, Copy)]
enum End {
    Clean,
    Abrupt,
    Silence,
    OnlySignsOfLife,
}

struct Raw {
    listener: TcpListener,
    client: Client,
}

impl Raw {
    async fn new(shape: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}{}", listener.local_addr().unwrap(), SHAPES[shape].1);
        Self { client: client(SHAPES[shape].0, &address), listener }
    }

    async fn ask(&self, chunks: &[&[u8]], end: End) -> Result<Reply, Failure> {
        let serve = async {
            let (mut socket, mut request) = (self.listener.accept().await?.0, Vec::new());
            while !request.ends_with(b"}") {
                socket.read_buf(&mut request).await?;
            }
            let mut bytes =
                b"HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n"
                    .to_vec();
            for chunk in chunks.iter().filter(|chunk| !chunk.is_empty()) {
                bytes
                    .extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
            }
            socket.write_all(&bytes).await?;
            match end {
                End::Clean => socket.write_all(b"0\r\n\r\n").await,
                End::Abrupt => Ok(()),
                End::Silence => socket.read_u8().await.map(drop),
                End::OnlySignsOfLife => loop {
                    socket.write_all(b"5\r\n: .\n\n\r\n").await?;
                    tokio::time::sleep(Duration::from_millis(20)).await;
                },
            }
        };
        let silence = Duration::from_millis(if matches!(end, End::Clean | End::Abrupt) {
            60_000
        } else {
            200
        });
        let messages = [Message::new(Speaker::User, "gcd?")];
        let settings = CallSettings::default();
        tokio::join!(self.client.ask(&settings, &messages, silence), serve).0
    }
}

/// The events up to the last of the text, and those that end the stream.
fn events(shape: usize, pieces: &[String]) -> [Vec<Value>; 2] {
    let each = |event: fn(&String) -> Value| pieces.iter().map(event);
    let (opening, text, closing): (_, Vec<_>, _) = match shape {
        0 => (
            vec![json!({"choices": []}), json!({"choices": [{"delta": {"reasoning": "hm"}}]})],
            each(
                |piece| json!({"choices": [{"delta": {"content": piece}, "finish_reason": null}]}),
            )
            .collect(),
            vec![
                json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
                json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 7}}),
                json!("[DONE]"),
            ],
        ),
        1 => (
            vec![json!({"type": "response.reasoning_summary_text.delta", "delta": "hm"})],
            each(|piece| json!({"type": "response.output_text.delta", "delta": piece})).collect(),
            vec![
                json!({"type": "response.completed", "response": {"status": "completed", "output": [],
                "usage": {"input_tokens": 9, "output_tokens": 7}}}),
            ],
        ),
        _ => (
            vec![
                json!({"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}),
                json!({"type": "content_block_delta", "delta": {"thinking": "hm"}}),
            ],
            each(|piece| json!({"type": "content_block_delta", "delta": {"text": piece}}))
                .collect(),
            vec![
                json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}),
                json!({"type": "message_stop"}),
            ],
        ),
    };
    [[opening, text].concat(), closing]
}

fn written(events: &[Value], line_end: &str) -> Vec<u8> {
    let data = events.iter().map(|event| event.as_str().map_or(event.to_string(), str::to_owned));
    String::from_iter(data.map(|data| format!(": wait{line_end}data: {data}{line_end}{line_end}")))
        .into()
}

async fn cut_at_every_byte(shape: usize, pieces: &[String], line_end: &str, chunk: usize) {
    let (server, [text, closing]) = (Raw::new(shape).await, events(shape, pieces));
    let (text, closing) = (written(&text, line_end), written(&closing, line_end));
    let whole = [&text[..], &closing].concat();
    for cut in 0..=whole.len() {
        for end in [End::Clean, End::Abrupt] {
            match server.ask(&Vec::from_iter(whole[..cut].chunks(chunk)), end).await {
                Ok(Reply { text: said, reasoning, ending, usage, .. }) => {
                    assert!(cut > text.len());
                    assert_eq!(
                        (said, reasoning.as_deref(), ending),
                        (pieces.concat(), Some("hm"), Ending::Complete)
                    );
                    assert!(usage.output == Some(7) || usage.output.is_none() && cut < whole.len());
                }
                Err(failure) => {
                    assert!(
                        cut < whole.len() && failure.billing != Billing::Free,
                        "{cut}: {failure}"
                    );
                    assert_eq!(failure.kind, FailureKind::Broken, "{cut}: {failure}");
                }
            }
        }
    }
}

#[test]
fn a_stream_that_is_cut_at_any_byte_gives_the_whole_answer_or_none() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let pieces = prop::collection::vec("[a-z]([ \n\"é∞😀]|data: \\[DONE\\]){0,3}", 1..4);
    let cases = (pieces, prop::sample::select(vec!["\n", "\r\n"]), 1..90_usize);
    let config = ProptestConfig {
        cases: 4,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&cases, |(pieces, line_end, chunk)| {
        (0..SHAPES.len())
            .for_each(|shape| runtime.block_on(cut_at_every_byte(shape, &pieces, line_end, chunk)));
        Ok(())
    });
    outcome.unwrap();
}

#[tokio::test]
async fn an_error_or_a_silence_after_some_text_is_no_answer_and_may_be_billed() {
    let overloaded =
        b"event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}\n\n";
    for shape in 0..SHAPES.len() {
        let (server, [text, closing]) = (Raw::new(shape).await, events(shape, &["3".into()]));
        let (text, closing) = (written(&text, "\n"), written(&closing, "\n"));
        for (rest, end, kind) in [
            (&[&overloaded[..], &closing][..], End::Clean, FailureKind::Unavailable),
            (&[b"data: {\"lost\n\n", &closing], End::Clean, FailureKind::Broken),
            (&[], End::Silence, FailureKind::Silent),
            (&[], End::OnlySignsOfLife, FailureKind::Silent),
        ] {
            let failure = server.ask(&[&[&text[..]], rest].concat(), end).await.unwrap_err();
            assert!(failure.kind == kind && failure.billing != Billing::Free, "{failure:?}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_is_closed_with_no_reason_is_not_known_to_be_whole() {
    let text = written(&events(0, &["3".into()])[0], "\n");
    let reply = Raw::new(0).await.ask(&[&text, b"data: [DONE]"], End::Clean).await.unwrap();
    assert_eq!((&*reply.text, reply.ending), ("3", Ending::Unclear));
}

#[tokio::test]
async fn a_stop_that_more_text_follows_is_no_ending() {
    let [text, closing] = events(0, &["3".into()]);
    let stream = written(&[&text[..], &closing[..1], &text[2..]].concat(), "\n");
    let server = Raw::new(0).await;
    assert_eq!(server.ask(&[&stream], End::Clean).await.unwrap_err().kind, FailureKind::Broken);
    let reply = server.ask(&[&stream, &written(&closing, "\n")], End::Clean).await.unwrap();
    assert_eq!((&*reply.text, reply.ending), ("33", Ending::Complete));
}

#[tokio::test]
async fn a_limit_inside_a_200_before_any_text_costs_nothing() {
    let failure = Raw::new(0)
        .await
        .ask(&[br#"data: {"error": {"code": 429}}"#], End::Clean)
        .await
        .unwrap_err();
    assert_eq!((failure.kind, failure.billing), (FailureKind::RateLimited, Billing::Free));
}
