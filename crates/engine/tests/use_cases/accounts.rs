use std::time::Duration;

use engine::accounts::{self, invitations, members, sign_ins};
use engine::model::Caller::Operator;
use engine::model::{Duty, Role};
use engine::{Error, access, studies};
use futures::future::join_all;

use crate::lab::{Lab, PASSWORD, STUDY, assert_refused, permit};

#[tokio::test]
async fn set_up_links_make_exactly_one_admin() {
    let Lab { engine, .. } = &Lab::new().await;
    let first = invitations::set_up(engine).await.unwrap().unwrap();
    let second = invitations::set_up(engine).await.unwrap().unwrap();
    assert!(matches!(
        invitations::accept_as_newcomer(engine, &first, "a", "short").await,
        Err(Error::Invalid(_))
    ));
    let accepted = join_all(
        [(&first, "a"), (&second, "b")]
            .map(|(link, name)| invitations::accept_as_newcomer(engine, link, name, PASSWORD)),
    );
    let sign_ins: Vec<String> = accepted.await.into_iter().flatten().collect();
    assert_eq!(sign_ins.len(), 1);
    assert_eq!(sign_ins::account(engine, &sign_ins[0]).await.unwrap().unwrap().role, Role::Admin);
    assert_eq!(invitations::set_up(engine).await.unwrap(), None);
}

#[tokio::test]
async fn an_invitation_works_once_expires_and_can_be_taken_back() {
    let lab = Lab::new().await;
    let engine = &lab.engine;
    lab.member("Taken", Role::Researcher).await;
    let link = invitations::invite(&permit(engine, STUDY).await, Role::Grader).await.unwrap();
    assert_refused(
        invitations::find(&engine.later_by(Duration::from_secs(8 * 24 * 3600)), &link).await,
        "has expired",
    );
    assert!(matches!(
        invitations::accept_as_newcomer(engine, &link, " taken", PASSWORD).await,
        Err(Error::Conflict(_))
    ));
    let sign_in = invitations::accept_as_newcomer(engine, &link, "ta", PASSWORD).await.unwrap();
    assert!(matches!(
        invitations::accept_as_newcomer(engine, &link, "other", PASSWORD).await,
        Err(Error::NotFound(_))
    ));

    let grader = sign_ins::account(engine, &sign_in).await.unwrap().unwrap();
    assert_eq!(lab.seat(&grader, Duty::Grade).await.role, Role::Grader);
    assert!(matches!(access::permit(engine, grader.caller(), STUDY).await, Err(Error::Forbidden)));
    members::remove(&permit(engine, STUDY).await, grader.id).await.unwrap();
    assert!(matches!(
        access::seat(engine, &grader, STUDY, Duty::Grade).await,
        Err(Error::Forbidden)
    ));
}

#[tokio::test]
async fn guessing_is_throttled_for_known_and_unknown_names_alike() {
    let lab = Lab::new().await;
    lab.member("ta", Role::Grader).await;
    for name in ["TA", "nobody"] {
        let guesses =
            join_all((0..8).map(|_| sign_ins::sign_in(&lab.engine, name, "wrong guess"))).await;
        assert_eq!(
            guesses.iter().filter(|guess| matches!(guess, Err(Error::Throttled))).count(),
            3
        );
    }
    assert!(matches!(sign_ins::sign_in(&lab.engine, "ta", PASSWORD).await, Err(Error::Throttled)));
    assert!(
        sign_ins::sign_in(&lab.engine.later_by(Duration::from_secs(301)), "ta", PASSWORD)
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn a_sign_in_ends_with_time_or_a_new_password() {
    let lab = Lab::new().await;
    let account = lab.member("ta", Role::Grader).await;
    let token = sign_ins::sign_in(&lab.engine, "ta", PASSWORD).await.unwrap();
    assert_eq!(sign_ins::account(&lab.engine, &token).await.unwrap(), Some(account));
    assert_eq!(
        sign_ins::account(&lab.engine.later_by(Duration::from_secs(15 * 24 * 3600)), &token)
            .await
            .unwrap(),
        None
    );
    accounts::reset_password(&lab.engine, Operator, "ta", "another password").await.unwrap();
    assert_eq!(sign_ins::account(&lab.engine, &token).await.unwrap(), None);
    assert_refused(sign_ins::sign_in(&lab.engine, "ta", PASSWORD).await, "do not match");
}

#[tokio::test]
async fn a_later_start_does_not_reopen_the_study() {
    let Lab { engine, .. } = &Lab::new().await;
    studies::set_open(&permit(engine, STUDY).await, false).await.unwrap();
    studies::prepare_first_start(engine).await.unwrap();
    let studies = access::studies_of(engine, Operator).await.unwrap();
    assert_eq!((studies.len(), studies[0].0.is_open()), (1, false));
}
