//! Removes data in short steps, and yet all at once as anyone sees it. A row of `removals` hides
//! what is to go. If its holder dies, another process takes it over.
//!
//! A large addition is made under such a row too, which is called off once all of it is stored.

mod attempts;
mod scope;
mod sweep;
pub mod whole_study;

pub use attempts::{attempts, lock_attempts};
pub use scope::Scope;
pub(crate) use scope::with_doomed;
pub use sweep::{ask_for_sweep, sweep, sweep_soon};

use crate::db::{Statement, Steps, Transaction, sql};
use crate::model::{AnswerId, AttemptId, Batch, Pile, Study, StudyId};
use crate::time::{Millis, SECOND};
use crate::{Busy, Engine, Error, Result, standing, token};

const LEASE: Millis = 20 * SECOND;

pub struct Removal {
    engine: Engine,
    /// Names its row, until another process takes that over.
    holder: String,
    study: StudyId,
    scope: Scope,
    /// Whoever comes after the participants' data was erased keeps theirs.
    last_attempt: AttemptId,
    is_addition: bool,
}

/// Whoever begins an import or a removal in a study takes this, before any other lock.
pub fn lock(transaction: &mut Transaction, study: StudyId) {
    transaction.lock(&format!("import into {study}"));
}

impl Removal {
    pub async fn of_erased(
        engine: &Engine,
        transaction: &mut Transaction,
        study: StudyId,
        scope: Scope,
    ) -> Result<Self> {
        Self::begin(engine, transaction, study, scope, false).await
    }

    pub async fn of_added(
        engine: &Engine,
        transaction: &mut Transaction,
        study: StudyId,
        scope: Scope,
    ) -> Result<Self> {
        Self::begin(engine, transaction, study, scope, true).await
    }

    /// Hides the scope, from the moment that the transaction is committed.
    async fn begin(
        engine: &Engine,
        transaction: &mut Transaction,
        study: StudyId,
        scope: Scope,
        is_addition: bool,
    ) -> Result<Self> {
        const LAST: &str = "SELECT COALESCE(MAX(id), 0) FROM attempts WHERE study_id = $1";
        const NOTE: &str = "
            INSERT INTO removals (holder, study_id, kind, subject, last_attempt, is_addition, held_until)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        lock(transaction, study);
        let last_attempt = match scope {
            Scope::Participants => transaction.one(sql!(LAST, study)).await?,
            _ => AttemptId(i64::MAX),
        };
        let (holder, (kind, subject)) = (token::new(), scope.stored());
        scope.hide(transaction, study);
        transaction.queue(sql!(
            NOTE,
            holder,
            study,
            kind,
            subject,
            last_attempt,
            is_addition,
            engine.now() + LEASE
        ));
        Ok(Self { engine: engine.clone(), holder, study, scope, last_attempt, is_addition })
    }

    /// Begins a step, of the addition or of the removal, and renews the lease.
    pub async fn step(&self, steps: &mut Steps<'_>) -> Result<Transaction> {
        let mut transaction = steps.begin().await?;
        self.renew(&mut transaction).await.map(|()| transaction)
    }

    /// For a step that is part of several additions.
    pub async fn renew(&self, transaction: &mut Transaction) -> Result<()> {
        const RENEW: &str = "UPDATE removals SET held_until = $1 WHERE holder = $2";
        lock(transaction, self.study);
        match transaction.change(sql!(RENEW, self.engine.now() + LEASE, self.holder)).await? {
            0 => Err(Error::Conflict(
                "This was broken off, because the study’s data was erased meanwhile or the work stood still \
                 for 20 seconds. See what the study has now, and try again."
                    .into(),
            )),
            _ => Ok(()),
        }
    }

    /// Steps of an addition, once its grades are stored.
    pub async fn refresh_standings(&self, mut piles: Vec<Pile>) -> Result<()> {
        // In order, they fill the index of standings from one end.
        piles.sort_unstable();
        let (mut steps, mut left) = (self.engine.db.steps_in_order(), &piles[..]);
        while let Some(part) = steps.take(&mut left) {
            let mut transaction = self.step(&mut steps).await?;
            standing::refresh(&mut transaction, self.study, part).await?;
            steps.commit(transaction).await?;
        }
        Ok(())
    }

    /// For the last step of an addition, which must also show what was hidden.
    pub fn call_off(&self, transaction: &mut Transaction) {
        transaction.queue(sql!("DELETE FROM removals WHERE holder = $1", self.holder));
    }

    /// Shows a new study, once `filling` has gone well. False if its name has been taken meanwhile.
    pub async fn reveal(&self, study: &Study, filling: Result<()>) -> Result<bool> {
        const NAME: &str = "
            UPDATE studies SET name = $1 WHERE id = $2 AND NOT EXISTS (SELECT 1 FROM studies WHERE name = $1)";
        let revealing = async {
            filling?;
            let mut steps = self.engine.db.steps();
            let mut transaction = self.step(&mut steps).await?;
            let is_named = transaction.change(sql!(NAME, study.name, study.id)).await? == 1;
            if is_named {
                self.call_off(&mut transaction);
            }
            steps.commit(transaction).await.map(|()| is_named)
        };
        let outcome = revealing.await;
        if !matches!(outcome, Ok(true)) {
            self.give_up().await;
        }
        outcome
    }

    /// After an addition has failed. If this fails too, it is taken over later.
    pub async fn give_up(&self) {
        let _ = self.carry_out().await;
    }

    pub fn carry_out(&self) -> Busy<'_, ()> {
        const SIZES: &str = with_doomed!(
            "SELECT id, 1 + (SELECT COUNT(*) FROM answers WHERE attempt_id = doomed.id) FROM doomed ORDER BY id DESC"
        );
        Box::pin(async move {
            let (mut steps, mut files) = (self.engine.db.steps(), Vec::new());
            let mut left: Vec<(AttemptId, usize)> = self.engine.db.all(self.query(SIZES)).await?;
            while !left.is_empty() {
                let mut transaction = self.step(&mut steps).await?;
                self.remove_rows(&mut transaction, &mut left, steps.size()).await?;
                steps.commit(transaction).await?;
            }
            if self.scope == Scope::Study {
                whole_study::thin_out(self).await?;
                files = whole_study::unshared_files(&self.engine, self.study).await?;
            }
            let mut transaction = self.step(&mut steps).await?;
            self.finish(&mut transaction).await?;
            files.into_iter().for_each(|statement| transaction.queue(statement));
            steps.commit(transaction).await
        })
    }

    fn query(&self, text: &'static str) -> Statement {
        self.scope.query(text, self.study, self.last_attempt)
    }

    /// From the end of `left`, which has each attempt with its rows: whole ones, or a part of a long one.
    async fn remove_rows(
        &self,
        transaction: &mut Transaction,
        left: &mut Vec<(AttemptId, usize)>,
        mut room: usize,
    ) -> Result<()> {
        const SOME: &str = "SELECT id FROM answers WHERE attempt_id = $1 LIMIT $2";
        if let Some((attempt, rows)) = left.last_mut().filter(|(_, rows)| *rows > room) {
            *rows -= room;
            let answers: Vec<AnswerId> = transaction.all(sql!(SOME, *attempt, room)).await?;
            return attempts::answers(transaction, self.study, &answers).await;
        }
        let mut whole = Vec::new();
        while let Some((attempt, rows)) = left.pop_if(|(_, rows)| *rows <= room) {
            whole.push(attempt);
            room -= rows;
        }
        self.remove(transaction, &whole).await
    }

    async fn remove(&self, transaction: &mut Transaction, part: &[AttemptId]) -> Result<()> {
        const REAL: &str = "SELECT COUNT(*) FROM attempts WHERE id = ANY($1) AND NOT is_preview";
        const COUNT: &str = "UPDATE studies SET erased = erased + $1 WHERE id = $2";
        let real: usize = transaction.one(sql!(REAL, *part)).await?;
        attempts(transaction, self.study, part).await?;
        if matches!(self.scope, Scope::Respondent(_) | Scope::Participants) {
            transaction.queue(sql!(COUNT, real, self.study));
        }
        Ok(())
    }

    /// The last step, with any attempts that are left or have come since.
    pub async fn finish(&self, transaction: &mut Transaction) -> Result<()> {
        const REST: &str = with_doomed!("SELECT id FROM doomed ORDER BY id");
        // A later table may have passed over the rows of this one, and must be able to bring them in now.
        const FORGET_TABLES: &str =
            "UPDATE imports SET content_hash = CAST(id AS TEXT) WHERE study_id = $1 AND id > $2";
        let rest: Vec<AttemptId> = transaction.all(self.query(REST)).await?;
        self.remove(transaction, &rest).await?;
        self.call_off(transaction);
        if !self.is_addition {
            transaction.queue(ask_for_sweep());
        }
        match self.scope {
            Scope::Study => whole_study::remove(transaction, self.study),
            Scope::Batch(Batch::Run(id)) => {
                transaction.queue(sql!("DELETE FROM runs WHERE id = $1", id))
            }
            Scope::Batch(Batch::Import(id)) => {
                transaction.queue(sql!("DELETE FROM imports WHERE id = $1", id));
                transaction.queue(sql!(FORGET_TABLES, self.study, id));
            }
            Scope::Respondent(_) | Scope::Participants => {}
        }
        Ok(())
    }
}

/// Carries out those whose holders have died. One that fails does not hold up the others.
pub async fn take_over(engine: &Engine) -> Result<()> {
    const LAPSED: &str = "SELECT holder, study_id, kind, subject, last_attempt, is_addition FROM removals WHERE held_until <= $1";
    const TAKE: &str =
        "UPDATE removals SET holder = $1, held_until = $2 WHERE holder = $3 AND held_until <= $4";
    let lapsed = engine.db.all::<(String, _, String, _, _, _)>(sql!(LAPSED, engine.now())).await?;
    let mut outcome = Ok(());
    for (earlier, study, kind, subject, last_attempt, is_addition) in lapsed {
        let (holder, now) = (token::new(), engine.now());
        if engine.db.change(sql!(TAKE, holder, now + LEASE, earlier, now)).await? == 1 {
            let (engine, scope) = (engine.clone(), Scope::from_stored(&kind, subject)?);
            let removal = Removal { engine, holder, study, scope, last_attempt, is_addition };
            outcome = outcome.and(removal.carry_out().await);
        }
    }
    outcome
}

/// For a caller who cannot go on while another's removal is under way.
pub async fn wait_a_moment(engine: &Engine) -> Result<()> {
    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    take_over(engine).await
}
