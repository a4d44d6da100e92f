use harness::{Browser, Grasp, Method, PASSWORD, eventually};

use crate::scripted::{model, reply};

#[tokio::test]
async fn nothing_that_a_grader_receives_says_who_wrote_an_answer() {
    let (grasp, model) = (Grasp::new(), model(reply("an answer")).await);
    let server = grasp.serve();
    grasp.ok(&format!("run algorithms --model telltale-model --population telltale-group --sessions 2 --base-url {}", model.uri()));
    let (mut student, page) = Browser::at_first_question(&server).await;
    student.submit(&page, &[("text", "an answer")]).await;
    grasp.ok("study close algorithms");
    eventually(async || grasp.table("grades").iter().any(|row| row["answer_id"] == 11)).await;
    grasp.ok("user add ta --role grader --study algorithms");

    let mut grader = Browser::signed_in(&server, "ta").await;
    assert_eq!(grader.post("/studies/algorithms/grade/sheet", &[]).await.status, 200);
    let mut page = grader.get("/studies/algorithms/grade/next").await;
    while page.body.contains("Reference answer") {
        let mark =
            if page.body.contains("name=\"axis\"") { ("axis", "audience") } else { ("score", "1") };
        page = grader.submit(&page, &[mark]).await;
        assert_eq!(page.status, 200);
    }
    assert!(
        grasp
            .table("answers")
            .iter()
            .all(|row| row["score"].is_null() == (row["state"] != "answered"))
    );
    assert!(grader.get("/studies/algorithms/grade/mine").await.body.contains("an answer"));
    assert!(grader.seen.contains("The checker"));
    assert!(!grader.seen.contains("telltale") && !grader.seen.contains("doctoral"));
}

#[tokio::test]
async fn posts_from_other_sites_are_refused() {
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve_with("--public-url https://quiz.example.edu/");
    let mut browser = Browser::signed_in(&server, "admin").await;
    for (header, value, status) in [
        ("origin", "https://elsewhere.example", 403),
        ("origin", "null", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("sec-fetch-site", "cross-site", 403),
        ("sec-fetch-site", "same-site", 403),
        ("origin", "https://quiz.example.edu", 200),
        ("origin", &server.url, 200),
    ] {
        browser.extra_headers = vec![(header, value.to_owned())];
        assert_eq!(
            browser.post("/studies/algorithms/open", &[]).await.status,
            status,
            "{header}: {value}"
        );
    }
    assert!(
        browser.seen.contains("https://quiz.example.edu/s/algorithms")
            && browser.seen.contains("Secure")
    );
}

/// That field is random in every page.
fn without_once(page: &harness::Page) -> String {
    page.body.replace(&page.attributes("name=\"once\"", "value")[0], "")
}

#[tokio::test]
async fn cookies_and_pages_are_locked_down() {
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let (mut browser, page) = Browser::at_first_question(&server).await;
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe-inline"));
    assert_eq!(page.headers["cache-control"], "no-store");

    for next in
        ["//elsewhere.example", "/\\elsewhere.example", "https://elsewhere.example", "/\r\nx: y"]
    {
        let page = browser
            .send(
                Method::POST,
                "/sign-in",
                &[("name", "admin"), ("password", PASSWORD), ("next", next)],
            )
            .await;
        assert_eq!(page.headers["location"], "/");
    }
    assert_eq!(browser.seen.matches("\"set-cookie\"").count(), 11);
    assert_eq!(browser.seen.matches("HttpOnly; SameSite=Lax").count(), 11);

    let mut thief = browser.clone();
    browser.post("/sign-out", &[]).await;
    assert!(thief.get("/admin").await.path.starts_with("/sign-in"));
    let mut statuses = Vec::new();
    for _ in 0..6 {
        statuses.push(
            browser.post("/sign-in", &[("name", "admin"), ("password", "guess")]).await.status,
        );
    }
    assert_eq!(statuses, [400, 400, 400, 400, 400, 429]);
}

#[tokio::test]
async fn names_stay_text_on_every_page_that_shows_them() {
    let (grasp, model) = (Grasp::new(), model(reply("<i>reply</i>")).await);
    let source = engine::quiz::built_in_study("algorithms")
        .unwrap()
        .replace("Understanding algorithms", "</title><i>title");
    std::fs::write(grasp.folder().join("study.toml"), source).unwrap();
    grasp.ok("study add study.toml");
    grasp.ok("user add <i>admin --role admin");
    grasp.ok(&format!(
        "run algorithms --model </title>\"><i>model --sessions 1 --base-url {}",
        model.uri()
    ));
    let server = grasp.serve();
    let mut browser = Browser::signed_in(&server, "<i>admin").await;
    let desk = browser.get("/studies/algorithms/grade/next").await;
    browser.submit(&desk, &[("score", "2"), ("comment", "</textarea><i>")]).await;
    for path in [
        &desk.path,
        &desk.path.replace("/grade/", "/adjudicate/"),
        "/studies/algorithms/grade/mine",
        "/admin",
        "/runs/1",
        "/studies/algorithms/collect",
        "/studies/algorithms/attempts/1",
        "/studies/algorithms/results",
        "/studies/algorithms/results/comparisons",
        "/studies/algorithms/results/figures",
        "/studies/algorithms/results/counted",
        "/studies/algorithms/results/downloads",
        "/studies/algorithms/report.html",
        "/preview/algorithms",
        "/studies/algorithms/edit/basics",
        "/studies/algorithms/file",
    ] {
        assert!(browser.get(path).await.body.contains("&lt;i&gt;"), "{path}");
    }
    let markup =
        browser.seen.find("<i>").map(|at| browser.seen[at..].chars().take(80).collect::<String>());
    assert_eq!(markup, None);
}

#[tokio::test]
async fn a_second_grader_receives_nothing_of_the_first_and_cannot_send_anothers_form() {
    let (grasp, model) = (Grasp::new(), model(reply("an answer")).await);
    grasp.ok(&format!("run algorithms --model m --sessions 1 --base-url {}", model.uri()));
    grasp.ok("user add telltale --role researcher --study algorithms");
    grasp.ok("user add second --role grader --study algorithms");
    let server = grasp.serve();
    let mut first = Browser::signed_in(&server, "telltale").await;
    first.post("/studies/algorithms/double-marking", &[("percent", "100")]).await;
    let desk = first.get("/studies/algorithms/grade/next").await;
    let mut second = Browser::signed_in(&server, "second").await;
    let sheet = async |browser: &mut Browser| {
        without_once(&browser.post("/studies/algorithms/grade/sheet", &[]).await)
    };
    let before = sheet(&mut second).await;

    first.submit(&desk, &[("score", "1"), ("tag", "hedged"), ("comment", "telltale")]).await;
    assert_eq!(sheet(&mut second).await, before);
    assert_eq!(second.get("/studies/algorithms/grade/next").await.path, desk.path);
    assert_eq!(second.submit(&desk, &[("score", "2")]).await.status, 401);
    assert!(!second.seen.contains("telltale"));
}

#[tokio::test]
async fn a_persons_sheet_and_a_models_differ_only_in_their_random_id() {
    let (grasp, model) = (Grasp::new(), model(reply("on paper")).await);
    let server = grasp.serve();
    grasp.ok("user add ta --role grader --study algorithms");
    grasp.ok(&format!("run algorithms --model m --sessions 2 --base-url {}", model.uri()));
    let (mut student, page) = Browser::at_first_question(&server).await;
    student.submit(&page, &[("text", "by heart")]).await;
    grasp.ok("study close algorithms");
    eventually(async || grasp.table("grades").iter().any(|row| row["answer_id"] == 11)).await;

    let mut grader = Browser::signed_in(&server, "ta").await;
    let (mut after, mut sheets) = (String::new(), Vec::new());
    for _ in 0..3 {
        let sheet = grader.post("/studies/algorithms/grade/sheet", &[("after", &after)]).await;
        after = sheet.attributes("data-answer", "data-answer").remove(0);
        let text = if sheet.body.contains("by heart") { "by heart" } else { "on paper" };
        sheets.push((
            text,
            without_once(&sheet)
                .replace(&after, "")
                .replace(&sheet.attributes("name=\"fingerprint\"", "value")[0], "")
                .replace(text, ""),
        ));
    }
    let (_, persons) = sheets.iter().find(|(text, _)| *text == "by heart").unwrap();
    assert!(sheets.iter().any(|(text, models)| *text == "on paper" && models == persons));
}
