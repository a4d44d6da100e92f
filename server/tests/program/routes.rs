//! Every route of `routes.txt`, as every kind of caller.

use std::collections::BTreeSet;

use app::web::{App, Site};
use engine::{Engine, Location};
use harness::{Browser, Grasp, Method};

use crate::scripted::{model, reply};

/// Who may call it, its methods, and its pattern.
fn listed() -> impl Iterator<Item = (&'static str, Vec<&'static str>, &'static str)> {
    let lines = include_str!("routes.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [least, ref methods @ .., pattern] => (least, methods.to_vec(), pattern),
        _ => panic!("{line}"),
    })
}

/// The opening tag of each form that posts, and is neither a step of a quiz nor guarded by `once`.
/// It reads a view's source as it does a page.
fn unguarded_forms(markup: &str) -> impl Iterator<Item = &str> {
    let guards = ["name=\"once\"", "<Once", "\"attempt\"", "version_fields(", "writing.fields("];
    let forms = markup.split("<form").skip(1).filter_map(|rest| rest.split("</form>").next());
    forms
        .filter(move |form| !guards.iter().any(|guard| form.contains(guard)))
        .filter_map(|form| form.split('>').next())
        .filter(|tag| tag.contains("method=\"post\""))
}

/// Many forms show only in some state, which a walk through the routes would miss.
#[test]
fn no_view_has_a_form_that_is_unsafe_to_send_twice() {
    let here = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut waiting = vec![here.join("../app/src"), here.join("../staff/src")];
    let mut forms = 0;
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap();
        forms += source.matches("method=\"post\"").count();
        assert_eq!(unguarded_forms(&source).next(), None, "{}", path.display());
    }
    assert!(forms > 30 && unguarded_forms("<form method=\"post\"></form>").count() == 1);
}

#[tokio::test]
async fn the_list_has_every_route_of_the_router() {
    let folder = tempfile::tempdir().unwrap();
    let engine =
        Engine::open(&Location::Folder(folder.path().into()), Default::default()).await.unwrap();
    let leptos = leptos::config::get_config_from_str(include_str!("../../../Leptos.toml")).unwrap();
    let site =
        Site { leptos, asset_root: String::new(), missing_browser_half: None, public_origin: None };
    // axum lists its routes nowhere else.
    let described = format!("{:?}", grasp::router(App::new(engine, site)));
    let paths = described
        .split("fallback_router")
        .next()
        .unwrap()
        .split('"')
        .filter(|text| text.starts_with('/'));
    let routed: BTreeSet<&str> = paths
        .map(|path| if path.ends_with("/{*name}") { "ASSETS/{*name}" } else { path })
        .collect();
    let listed: BTreeSet<&str> = listed().map(|(.., pattern)| pattern).collect();
    assert_eq!(routed.symmetric_difference(&listed).collect::<Vec<_>>(), [&""; 0]);
}

#[tokio::test]
async fn each_route_lets_in_just_those_that_the_list_names() {
    let (grasp, model) = (Grasp::new(), model(reply("answer")).await);
    let server = grasp.serve();
    grasp.ok(&format!("run algorithms --model m --sessions 1 --base-url {}", model.uri()));
    grasp.ok("demo --respondents 4");
    let (student, page) = Browser::at_first_question(&server).await;
    let mut callers = vec![("nobody", Browser::new(&server)), ("student", student)];
    for (name, role) in [
        ("outsider", "researcher --study demo"),
        ("ta", "grader --study algorithms"),
        ("owner", "researcher --study algorithms"),
        ("admin", "admin"),
    ] {
        grasp.ok(&format!("user add {name} --role {role}"));
        let (mut browser, token) = crate::api::token_of(&server, name).await;
        browser.extra_headers.push(("authorization", format!("Bearer {token}")));
        callers.push((name, browser));
    }
    let desk = callers[3].1.get("/studies/algorithms/grade/next").await.path;
    let (answer, style) =
        (desk.rsplit('/').next().unwrap(), page.attributes("stylesheet", "href").remove(0));
    let fields = [
        ("model", "m"),
        ("sessions", "1"),
        ("score", "2"),
        ("stamp", "1"),
        ("rubric_version", "1"),
        ("percent", "20"),
        ("answer", answer),
    ];
    let address = |pattern: &str| {
        let values = [
            ("ASSETS/{*name}", &*style),
            ("{study}", "algorithms"),
            ("{answer}", answer),
            ("export/{file}", "export/answers.json"),
            ("{file}", "means.svg"),
            ("{table}", "answers"),
            ("{kind}/remove", "level/remove"),
            ("{kind}", "basics"),
            ("{form}", "euclid-1"),
            ("{provider}", "absent"),
            ("{account}", "99"),
            ("{token}", "99"),
            ("results/pair", "results/pair?population=m&against=m"),
            ("results/answers", "results/answers?population=m&level=1"),
        ];
        let path =
            values.iter().fold(pattern.to_owned(), |path, (name, value)| path.replace(name, value));
        path.split('/')
            .map(|part| if part.starts_with('{') { "1" } else { part })
            .collect::<Vec<_>>()
            .join("/")
    };
    for path in
        [&*desk, "/studies/algorithms/attempts/1"].map(|path| path.replace("algorithms", "demo"))
    {
        assert_eq!(callers[2].1.get(&path).await.status, 404, "{path}");
    }

    let mut faults = Vec::new();
    for (least, methods, pattern) in listed() {
        let allowed = match least {
            "anyone" => "nobody student outsider ta owner admin",
            "staff" => "outsider ta owner admin",
            "researcher" => "outsider owner admin",
            "grader" => "ta owner admin",
            "owner" => "owner admin",
            _ => "admin",
        };
        let path = address(pattern);
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"]
            .into_iter()
            .filter(|method| !methods.contains(method))
        {
            let status = callers[5].1.send(method.parse().unwrap(), &path, &[]).await.status;
            faults.extend(
                (status != 405)
                    .then(|| format!("{method} {pattern} is not listed, but gave {status}")),
            );
        }
        for method in methods {
            for (name, browser) in &mut callers {
                let page = match (method.parse().unwrap(), path.starts_with("/api/")) {
                    (Method::POST, true) => {
                        let body = if path.ends_with("/runs") {
                            r#"{"model": "m", "sessions": 1}"#
                        } else {
                            "{}"
                        };
                        browser
                            .try_send(Method::POST, &path, "application/json", body.into())
                            .await
                            .unwrap()
                    }
                    (method, _) => browser.send(method, &path, &fields).await,
                };
                faults.extend(unguarded_forms(&page.body).map(|form| format!("{pattern}: {form}")));
                let is_refused = page.location().is_some_and(|to| to.starts_with("/sign-in?"))
                    || matches!(page.status, 401 | 403);
                if page.status >= 500 || page.status == 405 || is_refused == allowed.contains(*name)
                {
                    faults.push(format!("{method} {pattern} as {name}: {}", page.status));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
