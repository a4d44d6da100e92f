use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use engine::model::{Account, Role};
use engine::submissions::{self, FormSecret, Sending, Submission};
use engine::{Engine, Error};

use crate::lab::Lab;

/// Gives the reply, which is the number of acts so far.
async fn send(engine: &Engine, sender: Option<&Account>, acts: &AtomicUsize) -> engine::Result<u8> {
    let act = async |_| {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let count = acts.fetch_add(1, Ordering::SeqCst) as u8 + 1;
        (count, Some(vec![count]))
    };
    Ok(match submissions::once(engine, Submission { key: "form", sender }, act).await? {
        Sending::Done(count) => count,
        Sending::Repeated(bytes) => bytes[0],
    })
}

#[tokio::test]
async fn two_servers_act_once_and_only_the_sender_gets_the_reply_again() {
    let (lab, acts) = (Lab::new().await, AtomicUsize::new(0));
    let other = Engine::open(&lab.location, Default::default()).await.unwrap();
    let (ann, ben) = (lab.member("ann", Role::Grader).await, lab.member("ben", Role::Grader).await);
    let (first, second) =
        tokio::join!(send(&lab.engine, Some(&ann), &acts), send(&other, Some(&ann), &acts));
    assert_eq!((first.unwrap(), second.unwrap()), (1, 1));
    let next_day = other.later_by(Duration::from_secs(24 * 3600));
    assert_eq!(send(&next_day, Some(&ann), &acts).await.unwrap(), 1);
    for someone_else in [Some(&ben), None] {
        assert!(matches!(send(&other, someone_else, &acts).await, Err(Error::Conflict(_))));
    }
}

#[tokio::test]
async fn a_form_is_tried_again_after_a_failure_a_dead_server_or_a_strangers_long_pause() {
    let lab = Lab::new().await;
    let form = || Submission { key: "form", sender: None };
    submissions::once(&lab.engine, form(), async |_| ((), None)).await.unwrap();

    let (started, has_started) = tokio::sync::oneshot::channel();
    let endless = async |FormSecret(secret)| {
        started.send(secret).unwrap();
        std::future::pending::<((), _)>().await
    };
    let first_secret = tokio::select! {
        _ = submissions::once(&lab.engine, form(), endless) => unreachable!(),
        secret = has_started => secret.unwrap(),
    };
    let restarted = Engine::open(&lab.location, Default::default()).await.unwrap();
    let mut secrets = Vec::new();
    for seconds in [20, 30, 600] {
        let act = async |FormSecret(secret)| (secrets.push(secret), Some(vec![]));
        let later = restarted.later_by(Duration::from_secs(seconds));
        submissions::once(&later, form(), act).await.unwrap();
    }
    let is_first = Vec::from_iter(secrets.iter().map(|secret| *secret == first_secret));
    assert_eq!(is_first, [true, false]);
}
