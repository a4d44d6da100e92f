//! A simulated student of the study `algorithms`, who after a failure tries the same step again.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use crate::{Browser, Grasp, Page};

const ANSWER_LENGTH: usize = 400;

pub struct Student {
    pub browser: Browser,
    name: String,
    next: Step,
    /// Each answer that the server has said is saved.
    pub acknowledged: Vec<String>,
    /// How long each of those took.
    pub waits: Vec<Duration>,
    edits: usize,
}

enum Step {
    Open(String),
    Send { form: (String, String), answer: Option<String> },
    Done,
}

impl Student {
    pub fn new(origin: &str, number: usize) -> Self {
        Self::of("algorithms", origin, number)
    }

    pub fn of(study: &str, origin: &str, number: usize) -> Self {
        let mut browser = Browser::at(origin);
        browser.is_forgetful = true;
        let (name, next) =
            (format!("Simulated student {number}"), Step::Open(format!("/s/{study}")));
        Self { browser, name, next, acknowledged: Vec::new(), waits: Vec::new(), edits: 0 }
    }

    /// From consent to thanks, with no time to think.
    pub async fn take_quiz(&mut self) -> io::Result<()> {
        while !self.is_done() {
            self.step().await?;
        }
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        matches!(self.next, Step::Done)
    }

    pub async fn go_to_first_question(&mut self) -> io::Result<()> {
        while !matches!(self.next, Step::Send { answer: Some(_), .. }) {
            self.step().await?;
        }
        Ok(())
    }

    /// One request.
    pub async fn step(&mut self) -> io::Result<()> {
        let start = Instant::now();
        let page = match &self.next {
            Step::Open(path) => self.browser.try_get(path).await?,
            Step::Send { form, .. } => self.browser.try_post(form).await?,
            Step::Done => return Ok(()),
        };
        let next = match (page.location(), &self.next) {
            (Some(path), _) => Step::Open(path.into()),
            (None, Step::Open(_)) if page.status == 200 => self.fill_in(&page),
            _ => return Err(refusal(&page)),
        };
        if let Step::Send { answer: Some(answer), .. } = std::mem::replace(&mut self.next, next) {
            self.acknowledged.push(answer);
            self.waits.push(start.elapsed());
        }
        Ok(())
    }

    /// Saves a new text for the open question, as its box does while someone types.
    pub async fn autosave(&mut self) -> io::Result<()> {
        let Step::Send { form: (action, fields), answer: Some(answer) } = &self.next else {
            panic!("no question is open")
        };
        self.edits += 1;
        let (edit, text) = (self.edits.to_string(), format!("{answer} {}", self.edits));
        let edited = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("text", &text), ("edit", &edit)])
            .finish();
        let others = fields
            .split('&')
            .filter(|field| !field.starts_with("text=") && !field.starts_with("edit="));
        let form =
            (format!("{action}/save"), others.chain([&*edited]).collect::<Vec<_>>().join("&"));
        let page = self.browser.try_post(&form).await?;
        if page.status != 204 {
            return Err(refusal(&page));
        }
        self.acknowledged = vec![text];
        Ok(())
    }

    /// Panics unless each acknowledged answer is stored, and just once. Gives their number.
    pub fn check_stored(students: &[Self], grasp: &Grasp) -> usize {
        let (rows, mut stored) = (grasp.table("answers"), HashMap::<&str, usize>::new());
        rows.iter()
            .for_each(|row| *stored.entry(row["answer"].as_str().unwrap()).or_default() += 1);
        let acknowledged = students.iter().flat_map(|student| &student.acknowledged);
        acknowledged
            .inspect(|answer| assert_eq!(stored.get(answer.as_str()), Some(&1), "{answer}"))
            .count()
    }

    fn fill_in(&self, page: &Page) -> Step {
        if page.body.contains("data-finished") {
            return Step::Done;
        }
        let answer = page.path.split_once("/q/").map(|(_, position)| {
            let filling = "Divide, keep the remainder, and repeat. ".chars().cycle();
            format!("{}, question {position}. ", self.name)
                .chars()
                .chain(filling)
                .take(ANSWER_LENGTH)
                .collect::<String>()
        });
        let field = match page.path.rsplit('/').next() {
            Some("background") => ("about-course_level", "doctoral"),
            Some("rating") => ("step", "5"),
            Some("finish") => ("text", ""),
            _ => answer.as_deref().map_or(("consent", "on"), |answer| ("text", answer)),
        };
        Step::Send { form: page.form(&[field]), answer }
    }
}

fn refusal(page: &Page) -> io::Error {
    io::Error::other(format!("{} gave {}", page.path, page.status))
}
