//! Those who send too much, or too little, keep nobody else from the server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use futures::future::join_all;
use harness::{Browser, Grasp, Nginx, PASSWORD, Postgres, Student};

#[test]
fn connections_that_fall_silent_are_ended() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let half_a_form = "POST /sign-in HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\nname=";
    let connections = ["", "GET / HTT", "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n", half_a_form]
        .map(|sent| {
            let mut connection =
                TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
            connection.write_all(sent.as_bytes()).unwrap();
            connection.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
            connection
        });
    let replies = connections.map(|mut connection| {
        let mut reply = String::new();
        connection.read_to_string(&mut reply).unwrap();
        reply
    });
    assert!(replies[3].contains("arrived incomplete"), "{replies:?}");
}

#[tokio::test]
async fn a_flood_of_wrong_names_is_turned_away_and_a_known_browser_goes_past_it() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    grasp.ok("user add ta --role grader --study algorithms");
    let mut known = Browser::signed_in(&server, "ta").await;
    known.post("/sign-out", &[]).await;
    let flood = join_all((0..800).map(async |number| {
        let fields = [("name", &*format!("nobody {number}")), ("password", PASSWORD)];
        Browser::new(&server).post("/sign-in", &fields).await.status
    }));
    let (statuses, home) =
        tokio::join!(flood, known.post("/sign-in", &[("name", "ta"), ("password", PASSWORD)]));
    assert_eq!(home.path, "/");
    assert!(statuses.contains(&429) && statuses.iter().all(|status| [400, 429].contains(status)));
    Browser::signed_in(&server, "ta").await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and nginx"]
async fn refused_uploads_take_no_server_from_the_class() {
    let postgres = Postgres::start();
    let grasp = Grasp::on(postgres.database("grasp"));
    let (first, second) = (grasp.serve(), grasp.serve());
    let nginx = Nginx::before(&[&first, &second]);
    for origin in [&first.url, &nginx.url, &nginx.url] {
        let refusal = Browser::at(origin).upload("/import", &[], &vec![b'x'; 30 << 20]).await;
        assert_eq!(refusal.unwrap().status, 401);
    }
    Student::new(&nginx.url, 1).take_quiz().await.unwrap();
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_frozen_database_fails_the_health_check() {
    let postgres = Postgres::start();
    let grasp = Grasp::on(postgres.database("grasp"));
    let server = grasp.serve();
    let mut browser = Browser::new(&server);
    for (signal, status) in [("CONT", 200), ("STOP", 503), ("CONT", 200)] {
        postgres.signal(signal);
        assert_eq!(browser.get("/healthz").await.status, status);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_that_may_not_make_tables_is_told_the_remedy() {
    let postgres = Postgres::start();
    let url = postgres.database("grasp");
    let grasp = Grasp::on(url.replace("//grasp@", &format!("//{}@", postgres.guest())));
    assert!(grasp.fails("study add algorithms").contains("OWNER TO"));
}
