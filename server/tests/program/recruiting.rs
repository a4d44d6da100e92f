use harness::{Browser, Grasp, Method, Page};

/// From the consent page to the closing one.
async fn take(browser: &mut Browser, consent: &Page, text: &str) -> Page {
    let mut page = browser.submit(consent, &[("consent", "on")]).await;
    while !page.path.ends_with("/finish") {
        assert_eq!(page.status, 200, "{}", page.body);
        page = browser
            .submit(&page, &[("about-course_level", "other"), ("step", "5"), ("text", text)])
            .await;
    }
    page
}

#[tokio::test]
async fn a_personal_link_says_already_finished_and_withdraws_from_any_device() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let link = grasp
        .ok("links algorithms --personal 1 --population evening")
        .trim()
        .replace("http://127.0.0.1:3000", "");
    // A mail scanner opens it first.
    assert_eq!(Browser::new(&server).get(&link).await.status, 200);
    let mut phone = Browser::new(&server);
    let consent = phone.get(&link).await;
    let closing = take(&mut phone, &consent, "my telltale answer").await;
    phone.submit(&closing, &[("text", "")]).await;
    let own_link = phone.get("/s/algorithms/own-link").await.own_link();
    assert!(!phone.seen.contains("At what level") && grasp.stored().contains("telltale"));

    let mut laptop = Browser::new(&server);
    let again = laptop.get(&link).await;
    assert!(again.body.contains("Already finished") && again.body.contains("data-finished"));
    laptop
        .post("/s/algorithms/new", &[("consent", "on"), ("link", link.rsplit('/').next().unwrap())])
        .await;
    laptop.get(&format!("{link}?own")).await;
    assert!(!laptop.seen.contains("grasp_attempt"));
    let respondents = grasp.table("respondents");
    assert_eq!((respondents.len(), &respondents[0]["population"]), (1, &"evening".into()));

    assert!(laptop.get(&own_link).await.body.contains("Thank you"));
    let own = laptop.get("/s/algorithms/own-link").await;
    assert_eq!(laptop.submit(&own, &[]).await.status, 400);
    assert!(laptop.submit(&own, &[("erase", "on")]).await.body.contains("You have withdrawn"));
    assert!(grasp.table("answers").is_empty() && !grasp.stored().contains("telltale"));
    assert_eq!(phone.get(&link).await.status, 403);
}

#[tokio::test]
async fn someone_from_prolific_is_redirected_only_once_their_answers_are_saved() {
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    Browser::signed_in(&server, "admin")
        .await
        .post("/studies/algorithms/recruiting", &[("prolific_code", "C1A2")])
        .await;
    let mut browser = Browser::new(&server);
    let address = "/s/algorithms?PROLIFIC_PID=5f0a&STUDY_ID=s&SESSION_ID=one";
    let consent = browser.get(address).await;
    let closing = take(&mut browser, &consent, "an answer").await;
    assert!(
        closing.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .contains("form-action 'self' https://app.prolific.com;")
    );
    let (tag, page) = (
        closing.attributes("name=\"attempt\"", "value"),
        closing.attributes("name=\"page\"", "value"),
    );
    // The redirect is read, and not followed.
    let sent = browser
        .send(
            Method::POST,
            &closing.path,
            &[("attempt", &tag[0]), ("page", &page[0]), ("text", "")],
        )
        .await;
    assert_eq!(sent.headers["location"], "https://app.prolific.com/submissions/complete?cc=C1A2");
    assert_eq!(grasp.table("respondents")[0]["finished"], true);
    let again = Browser::new(&server).get(address).await;
    assert!(again.body.contains("Already finished") && again.body.contains("Return to Prolific"));
}

#[tokio::test]
async fn a_whole_class_behind_one_address_is_let_in_at_once() {
    let grasp = Grasp::new();
    let server = std::sync::Arc::new(grasp.serve());
    let mut class = tokio::task::JoinSet::new();
    for server in std::iter::repeat_n(server, 60) {
        class.spawn(async move { Browser::at_first_question(&server).await.1.status });
    }
    assert_eq!(class.join_all().await, [200; 60]);
}

const SETTINGS: &str = "/studies/algorithms/recruiting";

#[tokio::test]
async fn someone_who_is_turned_away_gets_a_heading_that_fits() {
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;
    Browser::at_first_question(&server).await;
    for (setting, path, heading) in [
        (("opens_at", "2099-01-01T09:00"), "", "This study is not open yet"),
        (("needs_link", "on"), "", "This study is by invitation"),
        (("most_attempts", "1"), "", "This study is full"),
        (("most_attempts", ""), "/link/0123456789", "This link does not work"),
    ] {
        admin.post(SETTINGS, &[setting]).await;
        let page = Browser::new(&server).get(&format!("/s/algorithms{path}")).await;
        assert!(page.body.contains(&format!("<h1>{heading}</h1>")), "{heading}");
    }
}

#[tokio::test]
async fn the_settings_say_who_gets_in_and_ask_before_a_time_in_the_past() {
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;
    let both = admin.post(SETTINGS, &[("needs_link", "on"), ("prolific_code", "C1A2")]).await;
    assert!(both.body.contains("So can anyone who adds Prolific’s parameters"));

    let asked = admin.post(SETTINGS, &[("closes_at", "2001-01-01T09:00")]).await;
    assert!(asked.body.contains("Close the study now?") && grasp.ok("study list").contains("open"));
    admin.submit(&asked, &[]).await;
    assert!(grasp.ok("study list").contains("closed"));
}
