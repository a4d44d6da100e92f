use engine::quiz::{Definition, built_in_study};
use harness::{Browser, Grasp, Method};

#[tokio::test]
async fn no_key_reference_or_note_reaches_a_student_on_any_form() {
    let grasp = Grasp::new();
    let marked = built_in_study("algorithms")
        .unwrap()
        .replace("reference = \"\"\"", "reference = '''")
        .replace("reference = \"", "reference = \"SECRET ");
    let marked = marked
        .replace("reference = '''", "reference = \"\"\"SECRET ")
        .replace("key = \"", "key = \"SECRET ")
        .replace("notes = \"A", "notes = \"SECRET A");
    assert!(
        Definition::parse(&marked)
            .unwrap()
            .questions
            .iter()
            .all(|question| question.reference.starts_with("SECRET"))
    );
    std::fs::write(grasp.folder().join("marked.toml"), marked).unwrap();
    grasp.ok("study add marked.toml");
    grasp.ok("study open algorithms");
    let server = grasp.serve();
    for _ in 0..6 {
        let (mut student, mut page) = Browser::at_first_question(&server).await;
        while !page.body.contains("<main data-finished") {
            assert_eq!((page.status, page.body.matches("<form").count()), (200, 1));
            page = student.submit(&page, &[("text", "answer")]).await;
        }
        assert!(!student.seen.contains("SECRET") && !student.seen.contains("max_flow\""));
    }
    let mut forms: Vec<String> =
        grasp.table("respondents").iter().map(|row| row["form"].to_string()).collect();
    forms.sort();
    forms.dedup();
    assert_eq!(forms.len(), 6);
}

#[tokio::test]
async fn a_form_sent_twice_at_once_and_again_after_a_crash_makes_one_answer() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    let (mut twin, fields) = (student.clone(), [("text", "three")]);
    let (first, second) = tokio::join!(student.submit(&page, &fields), twin.submit(&page, &fields));
    drop(server);
    assert_eq!(grasp.table("answers")[0]["answer"], "three");

    let server = grasp.serve();
    student.origin = server.url.clone();
    let third = student.submit(&page, &fields).await;
    assert_eq!([first.path, second.path, third.path], ["/s/algorithms/q/2"; 3]);
    assert_eq!(grasp.table("answers").iter().filter(|row| row["state"] == "answered").count(), 1);
}

#[tokio::test]
async fn bad_requests_get_a_reason_hand_the_text_back_and_change_nothing() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    student.submit(&page, &[("text", "stored")]).await;

    let huge = "x".repeat(70_000);
    for (fields, status, reason, handed_back) in [
        (vec![("text", huge.as_str())], 413, "64 KB", huge.as_str()),
        (vec![("text", "typed"), ("page", "soon")], 400, "not a number", "typed"),
        (vec![("text", "typed"), ("attempt", "another")], 409, "no longer holds", "typed"),
        (vec![], 400, "missing field `text`", ""),
    ] {
        let refusal = student.submit(&page, &fields).await;
        assert_eq!(refusal.status, status, "{reason}");
        assert!(
            refusal.body.contains(reason)
                && refusal.body.contains(&format!("\n{handed_back}</textarea>")),
            "{reason}"
        );
    }
    for path in [
        "/s/algorithms/q/0",
        "/s/algorithms/q/9223372036854775807",
        "/s/algorithms/q/x",
        "/s/%ff",
        "/s/%00",
        "/nowhere",
    ] {
        assert_eq!(student.get(path).await.status, 404, "{path}");
    }
    assert_eq!(student.send(Method::GET, "/s/algorithms/q/1/save", &[]).await.status, 405);
    grasp.ok("study close algorithms");
    let refusal = student.submit(&page, &[("text", "too late")]).await;
    assert!(refusal.body.contains("closed") && refusal.body.contains("too late</textarea>"));
    assert_eq!(grasp.table("answers")[0]["answer"], "stored");
}

#[tokio::test]
async fn a_question_is_served_whole_to_many_at_once() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let (student, _) = Browser::at_first_question(&server).await;
    let mut loads = tokio::task::JoinSet::new();
    for mut tab in vec![student; 100] {
        loads.spawn(async move { tab.get("/s/algorithms/q/1").await.body });
    }
    assert!(loads.join_all().await.iter().all(|page| page.contains("</html>")));
}
