//! A fresh database with the `algorithms` study, and shorthands for the people who use it.

use std::collections::BTreeMap;

use engine::access::{self, Permit, Seat};
use engine::attempts::{self, Attempt, Consent, Door, Edit, Move};
use engine::export::{self, Format, TableName};
use engine::grading::{self, Act, Assessment, LevelProgress, Sheet};
use engine::import::{self, ImportOptions, Stored, Target};
use engine::model::Caller::Operator;
use engine::model::{Account, AccountId, Duty, Recruiting, Role, Stage};
use engine::quiz::{Mark, Rubric};
use engine::results::View;
use engine::{Engine, Environment, Location, accounts, recruiting, studies, token};
use serde_json::Value;
use sqlx::{Connection, Executor, Row};

pub const STUDY: &str = "algorithms";
pub const PASSWORD: &str = "correct horse";

pub struct Lab {
    pub engine: Engine,
    pub location: Location,
    _folder: tempfile::TempDir,
}

/// The built-in study without its checkers, so that people do all the grading.
pub fn source() -> String {
    let lines = engine::quiz::built_in_study(STUDY).unwrap().lines();
    lines.filter(|line| !line.starts_with("checker = ")).collect::<Vec<_>>().join("\n")
}

pub fn one_question(settings: &str, question: &str) -> String {
    format!(
        r#"name = "{STUDY}"
        title = "One question"
        consent = ""
        default_forms = "all"
        {settings}
        levels = [{{ id = "1", name = "Execution" }}]
        rubrics.plain.scale = [{{ score = 0, label = "" }}, {{ score = 1, label = "" }}, {{ score = 2, label = "" }}]
        forms = [{{ id = "only", set = "all", questions = ["gcd"] }}]
        [[questions]]
        id = "gcd"
        level = "1"
        rubric = "plain"
        generator = "gcd"
        with = {{ a = 24, b = 15 }}
        {question}
        prompt = "{{{{ a }}}}, {{{{ b }}}}"
        reference = "{{{{ gcd }}}}""#
    )
}

pub fn typed(text: &str, page: i64, edit: i64) -> Edit {
    Edit { text: text.into(), page, edit, base: engine::drafts::fingerprint(""), typed_at: None }
}

/// A verdict of 0, or of full marks.
pub fn verdict(sheet: &Sheet, is_right: bool) -> Assessment {
    let mark = match &sheet.rubric {
        Rubric::Scale(_) => Mark::Point(if is_right { 2 } else { 0 }.into()),
        Rubric::Axes(axes) => {
            Mark::AxesMet(axes.iter().filter(|_| is_right).map(|axis| axis.id.clone()).collect())
        }
    };
    Assessment { mark, tags: vec![], comment: String::new(), is_for_author: false }
}

pub fn for_population(name: &str) -> recruiting::links::LinkTerms<'_> {
    recruiting::links::LinkTerms { population: Some(name), extra_minutes: 0 }
}

pub fn act<'a>(seat: &'a Seat, sheet: &Sheet, stamp: &'a str) -> Act<'a> {
    Act { seat, answer: sheet.blind_id, stamp }
}

pub async fn permit(engine: &Engine, study: &str) -> Permit {
    access::permit(engine, Operator, study).await.unwrap()
}

pub async fn seat(engine: &Engine, account: &Account, duty: Duty) -> Seat {
    access::seat(engine, account, STUDY, duty).await.unwrap()
}

pub async fn progress_of(engine: &Engine, study: &str) -> Vec<LevelProgress> {
    let admin = Account { id: AccountId(0), name: String::new(), role: Role::Admin };
    grading::progress(&access::seat(engine, &admin, study, Duty::Grade).await.unwrap())
        .await
        .unwrap()
        .0
}

pub async fn eventually(holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(120), waiting).await.unwrap();
}

#[track_caller]
pub fn assert_refused<T>(outcome: engine::Result<T>, cause: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

impl Lab {
    pub async fn new() -> Self {
        Self::with_environment(&[]).await
    }

    pub async fn with_environment(variables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let location = match std::env::var("GRASP_TEST_DATABASE_URL") {
            Ok(url) => {
                let schema = format!("test_{}", token::new());
                let mut connection = sqlx::PgConnection::connect(&url).await.unwrap();
                connection
                    .execute(sqlx::AssertSqlSafe(format!("CREATE SCHEMA {schema}")))
                    .await
                    .unwrap();
                let separator = if url.contains('?') { '&' } else { '?' };
                Location::Url(format!("{url}{separator}options=-csearch_path%3D{schema}"))
            }
            Err(_) => Location::Folder(folder.path().into()),
        };
        let environment: Environment =
            variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let engine = Engine::open(&location, environment).await.unwrap();
        studies::prepare_first_start(&engine).await.unwrap();
        studies::update(&engine, Operator, &source(), &Default::default()).await.unwrap();
        grading::set_double_percent(&permit(&engine, STUDY).await, 0).await.unwrap();
        Self { engine, location, _folder: folder }
    }

    pub async fn permit(&self) -> Permit {
        permit(&self.engine, STUDY).await
    }

    pub async fn permit_of(&self, account: &Account) -> Permit {
        access::permit(&self.engine, account.caller(), STUDY).await.unwrap()
    }

    pub async fn seat(&self, account: &Account, duty: Duty) -> Seat {
        seat(&self.engine, account, duty).await
    }

    pub async fn progress(&self) -> Vec<LevelProgress> {
        progress_of(&self.engine, STUDY).await
    }

    /// Behind the engine's back. Gives the first column of each row.
    pub async fn execute(&self, sql: &'static str) -> Vec<String> {
        match &self.location {
            Location::Url(url) => {
                let mut connection = sqlx::PgConnection::connect(url).await.unwrap();
                connection.fetch_all(sql).await.unwrap().iter().map(|row| row.get(0)).collect()
            }
            local => {
                let url = format!("sqlite:{}", local.file().unwrap().display());
                let mut connection = sqlx::SqliteConnection::connect(&url).await.unwrap();
                connection.fetch_all(sql).await.unwrap().iter().map(|row| row.get(0)).collect()
            }
        }
    }

    pub async fn standings(&self) -> Vec<String> {
        const STANDINGS: &str = "
            SELECT concat_ws(' ', answers.id, score_numerator, score_denominator, source, is_old_rubric,
                is_requeued, is_settled, need, first_grader, tags)
            FROM answers LEFT JOIN standings USING (check_id, pile) ORDER BY answers.id";
        self.execute(STANDINGS).await
    }

    pub async fn member(&self, name: &str, role: Role) -> Account {
        let account = accounts::add(&self.engine, Operator, name, PASSWORD, role).await.unwrap();
        accounts::members::add(&self.permit().await, &account).await.unwrap();
        account
    }

    /// A study whose only question is GCD(24, 15), under the usual name. `settings` and `question`
    /// are more lines for the study and for the question.
    pub async fn with_one_question(settings: &str, question: &str) -> Self {
        Self::with_source(&one_question(settings, question)).await
    }

    pub async fn with_source(source: &str) -> Self {
        let lab = Self::new().await;
        studies::update(&lab.engine, Operator, source, &Default::default()).await.unwrap();
        lab
    }

    pub async fn import(&self, csv: &str) -> engine::Result<Stored> {
        self.import_with(csv, &ImportOptions::default()).await
    }

    pub async fn import_with(&self, csv: &str, options: &ImportOptions) -> engine::Result<Stored> {
        let target = Target::Existing(self.permit().await.study.into());
        let preview = import::read(&target, csv.as_bytes(), options)?;
        import::store(&self.engine, Operator, &preview.import?).await
    }

    pub async fn recruit(&self, settings: Recruiting) {
        recruiting::set(&self.permit().await, &settings, None).await.unwrap();
    }

    pub async fn collect(&self, texts: &[&str]) {
        for text in texts {
            Student::consenting(&self.engine).await.finish(&[text]).await;
        }
    }

    pub async fn next(&self, account: &Account, duty: Duty) -> Option<Sheet> {
        let id = grading::next(&self.seat(account, duty).await, None, &[]).await.unwrap()?;
        Some(grading::sheet(&self.seat(account, duty).await, id).await.unwrap())
    }

    /// Gives the act's stamp.
    pub async fn score(&self, account: &Account, sheet: &Sheet, score: i64) -> String {
        self.give(
            account,
            sheet,
            Assessment { mark: Mark::Point(score.into()), ..verdict(sheet, true) },
        )
        .await
        .unwrap()
    }

    pub async fn give(
        &self,
        account: &Account,
        sheet: &Sheet,
        verdict: Assessment,
    ) -> engine::Result<String> {
        let stamp = token::new();
        grading::grade(
            act(&self.seat(account, sheet.duty).await, sheet, &stamp),
            &sheet.shown,
            &verdict,
        )
        .await
        .map(|()| stamp)
    }

    pub async fn reopen(&self, account: &Account, sheet: &Sheet) -> Sheet {
        grading::sheet(&self.seat(account, sheet.duty).await, sheet.blind_id).await.unwrap()
    }

    /// These columns of each row.
    pub async fn columns(&self, table: TableName, names: &[&str]) -> Value {
        let pick = |row: &Value| names.iter().map(|name| row[name].clone()).collect::<Value>();
        self.table(table).await.iter().map(pick).collect()
    }

    pub async fn table(&self, table: TableName) -> Vec<Value> {
        table_of(&self.engine, STUDY, table, "").await
    }

    pub async fn cell(&self, population: &str, level: &str) -> Value {
        let mut rows = self.table(TableName::Levels).await.into_iter();
        rows.find(|row| row["population"] == population && row["level"] == level).unwrap()
    }

    /// Grades the whole queue: answers that contain "right" get full marks, others 0.
    pub async fn grade_all(&self, grader: &Account) {
        while let Some(sheet) = self.next(grader, Duty::Grade).await {
            self.give(grader, &sheet, verdict(&sheet, sheet.text.contains("right"))).await.unwrap();
        }
    }
}

/// `query` is written as in an address.
pub fn view(query: &str) -> View {
    View::from_pairs(query.split('&').filter_map(|pair| pair.split_once('='))).unwrap()
}

pub async fn file_of(
    engine: &Engine,
    study: &str,
    table: TableName,
    format: Format,
    query: &str,
) -> engine::Result<Vec<u8>> {
    export::export(&access::permit(engine, Operator, study).await?, table, format, view(query))
        .await?
        .whole()
        .await
}

pub async fn table_of(engine: &Engine, study: &str, table: TableName, query: &str) -> Vec<Value> {
    serde_json::from_slice(&file_of(engine, study, table, Format::Json, query).await.unwrap())
        .unwrap()
}

/// Makes the study `mine`.
pub async fn import_table(engine: &Engine, csv: &str, highest: i64) -> engine::Result<Stored> {
    let target = Target::New { name: "mine".into(), range: (0.into(), highest.into()) };
    import::store(
        engine,
        Operator,
        &import::read(&target, csv.as_bytes(), &ImportOptions::default())?.import?,
    )
    .await
}

pub struct Student {
    pub engine: Engine,
    pub token: String,
}

impl Student {
    pub async fn consenting(engine: &Engine) -> Self {
        Self::through(engine, Door::Open).await.unwrap()
    }

    pub async fn through(engine: &Engine, door: Door) -> engine::Result<Self> {
        let consent = Consent { token: &token::new(), version: None, door };
        Ok(Self { engine: engine.clone(), token: attempts::begin(engine, STUDY, consent).await? })
    }

    pub async fn at_first_question(engine: &Engine) -> Self {
        let student = Self::consenting(engine).await;
        student.introduce("undergraduate", 5).await;
        student
    }

    pub fn minutes_later(&self, minutes: u64) -> Self {
        let engine = self.engine.later_by(std::time::Duration::from_secs(60 * minutes));
        Self { engine, token: self.token.clone() }
    }

    pub async fn attempt(&self) -> Attempt {
        attempts::find(&self.engine, STUDY, &self.token).await.unwrap().unwrap()
    }

    pub async fn give_background(&self, course_level: &str) {
        let background = BTreeMap::from([("course_level".to_owned(), course_level.to_owned())]);
        attempts::save_background(&self.engine, &self.attempt().await, &background).await.unwrap();
    }

    pub async fn introduce(&self, course_level: &str, self_rating: u32) {
        self.give_background(course_level).await;
        while self.attempt().await.stage == Stage::SelfRating {
            let attempt = self.attempt().await;
            attempts::rate(
                &self.engine,
                &attempt,
                &attempt.conditions["algorithm"],
                Some(self_rating),
            )
            .await
            .unwrap();
        }
    }

    pub async fn save(&self, position: i64, edit: Edit, next: Move) -> engine::Result<()> {
        attempts::save_answer(&self.engine, &self.attempt().await, position, &edit, None, next)
            .await
    }

    /// Edits the text in a newly loaded page.
    pub async fn rewrite(&self, position: i64, text: &str, next: Move) {
        let saved =
            attempts::question(&self.engine, &self.attempt().await, position).await.unwrap().saved;
        self.save(
            position,
            Edit {
                base: engine::drafts::fingerprint(&saved.text),
                ..typed(text, saved.page + 1, 1)
            },
            next,
        )
        .await
        .unwrap();
    }

    pub async fn text(&self, position: i64) -> String {
        attempts::question(&self.engine, &self.attempt().await, position).await.unwrap().saved.text
    }

    pub async fn answer(&self, texts: &[&str]) {
        for (position, text) in (1..).zip(texts) {
            self.save(position, typed(text, 1, 1), Move::Forward).await.unwrap();
        }
    }

    pub async fn finish(&self, texts: &[&str]) {
        self.answer(texts).await;
        attempts::save_feedback(
            &self.engine,
            &self.attempt().await,
            &Edit::default(),
            Move::Forward,
        )
        .await
        .unwrap();
    }
}
