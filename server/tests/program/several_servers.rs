//! Two servers on one PostgreSQL, behind an nginx that sends each request to the next.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;
use harness::{Browser, Grasp, Model, Nginx, Postgres, Server, Student, eventually};

const CLASS: usize = 40;

/// Everyone finishes, trying again after each failure. Halfway through, `mishap` happens.
async fn sit_through(grasp: &Grasp, nginx: &Nginx, mishap: impl Future<Output = ()>) {
    let (mut students, steps) =
        (Vec::from_iter((0..CLASS).map(|number| Student::new(&nginx.url, number))), Cell::new(0));
    let class = join_all(students.iter_mut().map(async |student| {
        while !student.is_done() {
            eventually(async || student.step().await.is_ok()).await;
            steps.set(steps.get() + 1);
        }
    }));
    let halfway = async {
        while steps.get() < 10 * CLASS {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        mishap.await;
    };
    tokio::join!(class, halfway);
    assert_eq!(Student::check_stored(&students, grasp), 5 * CLASS);
    assert_eq!(
        grasp.table("respondents").iter().filter(|row| row["kind"] == "person").count(),
        CLASS
    );
}

async fn start_run(server: &Server, model: &Model) -> Browser {
    let mut admin = Browser::signed_in(server, "admin").await;
    admin
        .post(
            "/studies/algorithms/runs",
            &[("model", "m"), ("sessions", "40"), ("base_url", &model.url)],
        )
        .await;
    eventually(async || model.calls() > 0).await;
    admin
}

/// The run is whole, the admin is still signed in, and each first answer was checked just once.
async fn check_the_end(grasp: &Grasp, nginx: &Nginx, mut admin: Browser, model: &Model) {
    admin.origin = nginx.url.clone();
    eventually(async || admin.get("/runs/1").await.body.contains("Grade the answers")).await;
    model.check_stored(grasp, 40);
    let answers = grasp.table("answers");
    let first: Vec<_> =
        answers.iter().filter(|row| row["level"] == "1").map(|row| &row["answer_id"]).collect();
    let checks = || {
        let grades = grasp.table("grades");
        Vec::from_iter(
            first.iter().map(|id| grades.iter().filter(|row| row["answer_id"] == **id).count()),
        )
    };
    eventually(async || !checks().contains(&0)).await;
    assert_eq!(checks(), [1; CLASS + 40]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and nginx"]
async fn when_one_is_killed_the_other_takes_over_its_class_and_its_run() {
    let (postgres, model) = (Postgres::start(), Model::start(Duration::from_millis(500)));
    let grasp = Grasp::on(postgres.database("grasp"));
    grasp.ok("user add admin --role admin");
    // Alone, the first is sure to be the one that drives the run.
    let first = grasp.serve_with("--log-requests");
    let admin = start_run(&first, &model).await;
    let second = grasp.serve_with("--log-requests");
    let nginx = Nginx::before(&[&first, &second]);
    let kill = async {
        for server in [&first, &second] {
            assert!(server.log.lock().unwrap().contains("/s/{study}"));
        }
        first.process.signal("KILL");
        assert!(model.calls() < 200, "the run ended too soon to be taken over");
    };
    sit_through(&grasp, &nginx, kill).await;
    check_the_end(&grasp, &nginx, admin, &model).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and nginx"]
async fn when_postgresql_crashes_under_load_nothing_acknowledged_is_lost() {
    let (postgres, model) = (Postgres::start(), Model::start(Duration::from_millis(500)));
    let grasp = Grasp::on(postgres.database("grasp"));
    grasp.ok("user add admin --role admin");
    let (first, second) = (grasp.serve(), grasp.serve());
    let (nginx, admin) = (Nginx::before(&[&first, &second]), start_run(&first, &model).await);
    let crash = async {
        postgres.halt();
        tokio::time::sleep(Duration::from_secs(1)).await;
        postgres.resume();
    };
    sit_through(&grasp, &nginx, crash).await;
    check_the_end(&grasp, &nginx, admin, &model).await;
}
