use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use engine::model::{Account, Role};
use engine::submissions::{self, Sending, Submission};
use engine::{Engine, Error};

use crate::lab::Lab;

/// Gives the reply, which is the number of acts so far.
async fn send(engine: &Engine, sender: Option<&Account>, acts: &AtomicUsize) -> engine::Result<u8> {
    let act = async {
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
    let (lab, acts) = (Lab::new().await, AtomicUsize::new(0));
    let form = || Submission { key: "form", sender: None };
    submissions::once(&lab.engine, form(), async { ((), None) }).await.unwrap();

    let (started, has_started) = tokio::sync::oneshot::channel();
    let endless = async {
        started.send(()).unwrap();
        std::future::pending::<((), _)>().await
    };
    tokio::select! {
        _ = submissions::once(&lab.engine, form(), endless) => unreachable!(),
        _ = has_started => {}
    }
    let restarted = Engine::open(&lab.location, Default::default()).await.unwrap();
    for (seconds, count) in [(20, 1), (30, 1), (600, 2)] {
        let later = restarted.later_by(Duration::from_secs(seconds));
        assert_eq!(send(&later, None, &acts).await.unwrap(), count);
    }
}
