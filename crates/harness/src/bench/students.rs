use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use harness::{Grasp, Server, Student};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{Figures, percentile};

const SAVE_EVERY: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(280);

pub async fn class(grasp: &Grasp) -> Figures {
    let server = grasp.serve();
    let sit = |numbers: Range<usize>| {
        join_all(numbers.map(|number| {
            let mut student = Student::new(&server.url, number);
            tokio::spawn(async move {
                if let Ok(Err(fault)) = timeout(DEADLINE, student.take_quiz()).await {
                    eprintln!("{fault}");
                }
                student
            })
        }))
    };
    // As in the peers' scripts, three go first, and the server settles.
    sit(500..503).await;
    sleep(Duration::from_secs(8)).await;
    let start = Instant::now();
    let students: Vec<Student> = sit(0..500).await.into_iter().map(Result::unwrap).collect();
    let (seconds, peak) = (start.elapsed().as_secs_f64(), server.process.peak_mb().unwrap());
    Student::check_stored(&students, grasp);
    let done = students.iter().filter(|student| student.is_done()).count() as f64;
    let waits = students.iter().flat_map(|student| student.waits.clone()).collect();
    vec![
        ("quizzes a second".into(), done / seconds),
        ("students who met an error".into(), 500.0 - done),
        ("sending an answer, p99, ms".into(), percentile(waits, 0.99)),
        ("server's peak memory, MB".into(), peak),
    ]
}

pub async fn autosave(grasp: &Grasp) -> Figures {
    let server = grasp.serve();
    let typing = Typing::begin(&server, 0..5000).await;
    sleep(Duration::from_secs(30)).await;
    let (saves, errors) = typing.end(grasp).await;
    let waits: Vec<Duration> = saves.iter().map(|(_, wait)| *wait).collect();
    vec![
        ("saves".into(), waits.len() as f64),
        ("errors".into(), errors as f64),
        ("p50, ms".into(), percentile(waits.clone(), 0.5)),
        ("p99, ms".into(), percentile(waits.clone(), 0.99)),
        ("slowest, ms".into(), percentile(waits, 1.0)),
        ("server's peak memory, MB".into(), server.process.peak_mb().unwrap()),
    ]
}

/// When it was due, and how long after that it was acknowledged. So a stall counts against every save that it delays.
pub type Save = (Instant, Duration);

/// Students at their first question, each on a connection of their own, saving in turn.
pub struct Typing {
    end: Arc<OnceLock<Instant>>,
    students: Vec<JoinHandle<(Student, Vec<Save>, usize)>>,
}

impl Typing {
    pub async fn begin(server: &Server, numbers: Range<usize>) -> Self {
        let arrive = async |number| {
            let mut student = Student::new(&server.url, number);
            student.go_to_first_question().await.unwrap();
            student
        };
        let students: Vec<Student> =
            stream::iter(numbers).map(arrive).buffer_unordered(100).collect().await;
        let (start, gap, end) =
            (Instant::now(), SAVE_EVERY / students.len() as u32, Arc::new(OnceLock::new()));
        let keep_saving = |(place, mut student): (u32, Student)| {
            let end = end.clone();
            tokio::spawn(async move {
                let (mut saves, mut errors) = (Vec::new(), 0);
                for due in (0..).map(|round| start + gap * place + SAVE_EVERY * round) {
                    sleep_until(due).await;
                    if end.get().is_some_and(|end| due > *end) {
                        break;
                    }
                    errors += usize::from(
                        student.autosave().await.inspect_err(|fault| eprintln!("{fault}")).is_err(),
                    );
                    saves.push((due, due.elapsed()));
                }
                (student, saves, errors)
            })
        };
        Self { students: (0..).zip(students).map(keep_saving).collect(), end }
    }

    /// Every save, and how many of them failed.
    pub async fn end(self, grasp: &Grasp) -> (Vec<Save>, usize) {
        self.end.set(Instant::now()).unwrap();
        let (mut students, mut saves, mut errors) = (Vec::new(), Vec::new(), 0);
        for (student, own, failed) in join_all(self.students).await.into_iter().map(Result::unwrap)
        {
            students.push(student);
            saves.extend(own);
            errors += failed;
        }
        Student::check_stored(&students, grasp);
        (saves, errors)
    }
}
