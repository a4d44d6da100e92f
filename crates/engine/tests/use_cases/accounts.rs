use std::time::Duration;

use engine::accounts::{administering, api_tokens, invitations, members, resets, sign_ins};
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
            join_all((0..8).map(|_| sign_ins::sign_in(&lab.engine, name, "wrong guess", None)))
                .await;
        assert_eq!(
            guesses.iter().filter(|guess| matches!(guess, Err(Error::Throttled))).count(),
            3
        );
    }
    assert!(matches!(
        sign_ins::sign_in(&lab.engine, "ta", PASSWORD, None).await,
        Err(Error::Throttled)
    ));
    assert!(
        sign_ins::sign_in(&lab.engine.later_by(Duration::from_secs(301)), "ta", PASSWORD, None)
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn a_sign_in_ends_with_time_or_a_new_password() {
    let lab = Lab::new().await;
    let account = lab.member("ta", Role::Grader).await;
    let token = sign_ins::sign_in(&lab.engine, "ta", PASSWORD, None).await.unwrap();
    assert_eq!(sign_ins::account(&lab.engine, &token).await.unwrap(), Some(account));
    assert_eq!(
        sign_ins::account(&lab.engine.later_by(Duration::from_secs(15 * 24 * 3600)), &token)
            .await
            .unwrap(),
        None
    );
    resets::reset_password(&lab.engine, Operator, "ta", "another password").await.unwrap();
    assert_eq!(sign_ins::account(&lab.engine, &token).await.unwrap(), None);
    assert_refused(sign_ins::sign_in(&lab.engine, "ta", PASSWORD, None).await, "do not match");
}

#[tokio::test]
async fn a_later_start_does_not_reopen_the_study() {
    let Lab { engine, .. } = &Lab::new().await;
    studies::set_open(&permit(engine, STUDY).await, false).await.unwrap();
    studies::prepare_first_start(engine).await.unwrap();
    let studies = access::studies_of(engine, Operator).await.unwrap();
    assert_eq!((studies.len(), studies[0].0.is_open()), (1, false));
}

#[tokio::test]
async fn invitations_are_listed_revocable_and_end_with_their_makers_access() {
    let lab = Lab::new().await;
    let (engine, operator) = (&lab.engine, lab.permit().await);
    let (leaving, staying) =
        (lab.member("a", Role::Researcher).await, lab.member("b", Role::Researcher).await);
    let ended =
        invitations::invite(&lab.permit_of(&leaving).await, Role::Researcher).await.unwrap();
    let revoked =
        invitations::invite(&lab.permit_of(&staying).await, Role::Researcher).await.unwrap();
    members::remove(&operator, leaving.id).await.unwrap();
    assert_refused(invitations::accept(engine, &ended, &leaving).await, "has expired");
    let [open] = &invitations::list(&operator).await.unwrap()[..] else { panic!("one is left") };
    assert_eq!(open.made_by.as_deref(), Some("b"));
    invitations::revoke(&operator, &open.token_hash).await.unwrap();
    assert_refused(invitations::accept(engine, &revoked, &leaving).await, "has expired");
}

#[tokio::test]
async fn a_grader_who_is_invited_as_a_researcher_is_one_until_an_admin_says_otherwise() {
    let lab = Lab::new().await;
    let (engine, grader) = (&lab.engine, lab.member("ta", Role::Grader).await);
    let link = invitations::invite(&lab.permit().await, Role::Researcher).await.unwrap();
    invitations::accept(engine, &link, &grader).await.unwrap();
    let promoted = administering::find(engine, Operator, grader.id).await.unwrap().account;
    assert_eq!(
        (promoted.role, lab.seat(&promoted, Duty::Grade).await.role),
        (Role::Researcher, Role::Researcher)
    );
    administering::set_role(engine, Operator, grader.id, Role::Grader).await.unwrap();
    assert_eq!(lab.seat(&grader, Duty::Grade).await.role, Role::Grader);
}

#[tokio::test]
async fn a_disabled_account_loses_every_way_in_and_its_runs_pause() {
    let lab = Lab::new().await;
    let (engine, server) = (&lab.engine, crate::runs::model(vec![]).await);
    let (admin, other) =
        (lab.member("admin", Role::Admin).await, lab.member("other", Role::Admin).await);
    let sign_in = sign_ins::sign_in(engine, "other", PASSWORD, None).await.unwrap();
    let kept_back = resets::make_link(engine, other.caller(), admin.id).await.unwrap();
    let token = api_tokens::create(engine, &other, "script").await.unwrap();
    let link = resets::make_link(engine, admin.caller(), other.id).await.unwrap();
    crate::runs::start(&lab.permit_of(&other).await, crate::runs::request(&server, 1))
        .await
        .unwrap();
    assert_refused(
        administering::set_disabled(engine, other.caller(), other.id, true).await,
        "your own",
    );

    administering::set_disabled(engine, admin.caller(), other.id, true).await.unwrap();
    assert_refused(sign_ins::sign_in(engine, "other", PASSWORD, None).await, "disabled");
    assert_refused(
        administering::set_disabled(engine, other.caller(), admin.id, true).await,
        "no admin",
    );
    assert_eq!(
        engine::runs::list(&lab.permit().await).await.unwrap()[0].status,
        engine::runs::Status::Paused
    );
    administering::set_disabled(engine, admin.caller(), other.id, false).await.unwrap();
    assert_eq!(sign_ins::account(engine, &sign_in).await.unwrap(), None);
    assert_eq!(api_tokens::account(engine, &token).await.unwrap(), None);
    assert_refused(resets::find(engine, &link).await, "has expired");
    assert_refused(resets::find(engine, &kept_back).await, "has expired");
    sign_ins::sign_in(engine, "other", PASSWORD, None).await.unwrap();
}

#[tokio::test]
async fn a_password_is_changed_with_the_present_one_or_by_a_link_that_works_once() {
    let lab = Lab::new().await;
    let (engine, account) = (&lab.engine, lab.member("ta", Role::Grader).await);
    assert_refused(
        resets::change_own(engine, &account, "a guess", "second password").await,
        "not your present",
    );
    let earlier = resets::change_own(engine, &account, PASSWORD, "second password").await.unwrap();
    assert!(matches!(
        resets::make_link(engine, account.caller(), account.id).await,
        Err(Error::Forbidden)
    ));
    let link = resets::make_link(engine, Operator, account.id).await.unwrap();
    assert_refused(
        resets::find(&engine.later_by(Duration::from_secs(25 * 3600)), &link).await,
        "has expired",
    );
    assert_refused(resets::use_link(engine, &link, "short").await, "needs 8");
    resets::use_link(engine, &link, "third password").await.unwrap();
    assert_refused(resets::use_link(engine, &link, "fourth password").await, "has been used");
    assert_eq!(sign_ins::account(engine, &earlier).await.unwrap(), None);
    sign_ins::sign_in(engine, "ta", "third password", None).await.unwrap();
}

#[tokio::test]
async fn a_strangers_guesses_do_not_lock_out_a_browser_that_has_signed_in_under_that_name() {
    let lab = Lab::new().await;
    let (engine, mut browsers) = (&lab.engine, Vec::new());
    for name in ["admin", "stranger"] {
        lab.member(name, Role::Admin).await;
        let sign_in = sign_ins::sign_in(engine, name, PASSWORD, None).await.unwrap();
        browsers.push(sign_ins::remember_browser(engine, &sign_in, None).await.unwrap());
    }
    let (own, strangers) = (Some(&*browsers[0]), Some(&*browsers[1]));
    join_all((0..5).map(|_| sign_ins::sign_in(engine, "admin", "wrong guess", strangers))).await;
    sign_ins::sign_in(engine, "admin", PASSWORD, own).await.unwrap();
    assert!(matches!(
        sign_ins::sign_in(engine, "admin", PASSWORD, None).await,
        Err(Error::Throttled)
    ));
}
