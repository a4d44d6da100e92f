use engine::attempts::{self, Consent};
use engine::authoring::{self, Original, PartEdit};
use engine::export::TableName;
use engine::model::Role;
use engine::quiz::edit::{Part, Values};
use engine::{Error, studies, token};
use serde_json::json;

use crate::lab::{Lab, STUDY};

async fn save(
    lab: &Lab,
    part: Part<'_>,
    base: &str,
    (name, text): (&str, &str),
) -> engine::Result<i64> {
    let values = Values::from([(name.into(), text.into())]);
    let (permit, edit) = (lab.permit().await, PartEdit { values: &values, image: None, base });
    Ok(authoring::edit(&permit, part, edit).await?.save(&Default::default()).await?.version)
}

async fn base(lab: &Lab, part: Part<'_>) -> String {
    authoring::open(&lab.permit().await, part).await.unwrap().base
}

#[tokio::test]
async fn two_editors_keep_each_others_changes_and_are_told_if_they_meet() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["3"]).await;
    let (question, basics) = (Part::Question("gcd"), Part::Basics);
    let (question_base, basics_base) = (base(&lab, question).await, base(&lab, basics).await);
    assert_eq!(save(&lab, question, &question_base, ("prompt", "New")).await.unwrap(), 2);
    assert_eq!(save(&lab, basics, &basics_base, ("title", "Other")).await.unwrap(), 2);
    assert!(matches!(
        save(&lab, question, &question_base, ("prompt", "Stale")).await,
        Err(Error::Conflict(_))
    ));
    let as_new =
        save(&lab, question, &base(&lab, Part::Question("")).await, ("prompt", "Twin")).await;
    assert!(as_new.unwrap_err().to_string().contains("taken"));
    lab.collect(&["3"]).await;
    assert_eq!(lab.columns(TableName::Answers, &["prompt"]).await, json!([["24, 15"], ["New"]]));

    let refusal = authoring::remove(&lab.permit().await, Part::Level("1")).await.unwrap_err();
    assert!(refusal.to_string().contains("without it: question `gcd`"), "{refusal}");
    let source = studies::source(&lab.permit().await).await.unwrap();
    let commented = format!("# A note.\n{source}");
    let permit = lab.permit().await;
    let revision = authoring::edit_file(&permit, &commented, &token::hash(&source)).await.unwrap();
    let saved = revision.save(&Default::default()).await;
    assert_eq!(
        (saved.unwrap().version, studies::source(&lab.permit().await).await.unwrap()),
        (2, commented)
    );
}

#[tokio::test]
async fn nobody_consents_to_a_text_that_they_did_not_see() {
    let lab = Lab::with_one_question("", "").await;
    let shown = async || {
        attempts::welcome(&lab.engine, STUDY, &Default::default()).await.unwrap().consent_version
    };
    let agree = async |version: &str| {
        attempts::begin(
            &lab.engine,
            STUDY,
            Consent { token: &token::new(), version: Some(version), ..Consent::default() },
        )
        .await
    };
    let old = shown().await;
    save(&lab, Part::Basics, &base(&lab, Part::Basics).await, ("consent", "New terms"))
        .await
        .unwrap();
    assert!(agree(&old).await.unwrap_err().to_string().contains("has changed"));
    agree(&shown().await).await.unwrap();
    assert_eq!(
        lab.columns(TableName::Respondents, &["consent_version"]).await,
        json!([[shown().await]])
    );
}

#[tokio::test]
async fn a_copy_belongs_to_its_maker_who_may_copy_only_what_they_can_read() {
    let lab = Lab::new().await;
    let (lead, other) =
        (lab.member("lead", Role::Researcher).await, lab.member("other", Role::Researcher).await);
    authoring::copy(&lab.engine, lead.caller(), Original::Study(STUDY), "mine", "Mine")
        .await
        .unwrap();
    let copy = async |original, name| {
        authoring::copy(&lab.engine, other.caller(), original, name, "Theirs")
            .await
            .unwrap_err()
            .to_string()
    };
    assert!(copy(Original::Study("mine"), "theirs").await.contains("may not"));
    assert!(copy(Original::BuiltIn("template"), "mine").await.contains("has that name"));
    assert!(copy(Original::BuiltIn("template"), "a b").await.starts_with("the study name"));
}
