//! Figures that go to models as pictures.

use engine::export::TableName;
use engine::runs::NewRun;
use serde_json::{Value, json};

use crate::lab::{Lab, assert_refused, one_question};
use crate::runs::{messages, model, request, run, start};

const FIGURE: &str = "figure = { array = [24, 15] }";

async fn questions_sent(lab: &Lab, sessions: u64, pictures: bool) -> Vec<Value> {
    let server = model(vec![]).await;
    run(lab, NewRun { pictures, ..request(&server, sessions) }).await;
    let calls = server.received_requests().await.unwrap();
    calls.iter().map(|call| messages(call)[0]["content"].clone()).collect()
}

#[tokio::test]
async fn a_picture_takes_the_place_of_its_words_and_is_recorded() {
    let lab = Lab::with_one_question("", FIGURE).await;
    assert!(questions_sent(&lab, 1, false).await[0].as_str().unwrap().contains("The array"));
    let sent = questions_sent(&lab, 1, true).await.remove(0);
    let address = sent[0]["image_url"]["url"].as_str().unwrap();
    assert!(address.starts_with("data:image/png;base64,iVBORw0KGgo"), "{address:.40}");
    assert_eq!(sent[1]["text"], "24, 15");
    assert_eq!(
        lab.columns(TableName::Answers, &["population", "sent_as_picture"]).await,
        json!([["mock", false], ["mock (pictures)", true]])
    );
}

#[tokio::test]
async fn a_condition_can_say_who_gets_pictures() {
    let conditions = "conditions.figures = { text = 'Text', picture = 'Picture' }";
    let source = one_question(conditions, FIGURE)
        .replace("set = \"all\"", "set = 'all', across = ['figures']");
    let lab = Lab::with_source(&source).await;
    let sent = questions_sent(&lab, 4, false).await;
    assert_eq!(sent.iter().filter(|content| content.is_array()).count(), 2);
    for row in lab.table(TableName::Answers).await {
        assert_eq!(row["sent_as_picture"], row["figures"] == "picture");
    }
}

#[tokio::test]
async fn pictures_are_refused_where_there_are_none_or_their_labels_cannot_be_drawn() {
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![]).await);
    let asked = NewRun { pictures: true, ..request(&server, 1) };
    assert_refused(start(&lab.permit().await, asked).await, "no figure or image");

    let lab = Lab::with_one_question("", "figure = { array = ['北京', '上海'] }").await;
    let asked = NewRun { pictures: true, ..request(&server, 1) };
    assert_refused(start(&lab.permit().await, asked).await, "lacks “北”");
}
