//! Removes data in short steps, and yet all at once as anyone sees it. A row of `removals` hides
//! what is to go. If its holder dies, another process takes it over.
//!
//! A large addition is made under such a row too, which is called off once all of it is stored.

mod attempts;
mod scope;
mod sweep;
pub mod whole_study;

pub use attempts::attempts;
pub use scope::Scope;
pub(crate) use scope::with_doomed;
pub use sweep::{ask_for_sweep, sweep, sweep_soon};

use crate::db::{Statement, Steps, Transaction, sql};
use crate::model::{AttemptId, Batch, ItemId, Pile, Study, StudyId};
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
}

/// Whoever begins an import or a removal in a study holds this.
pub fn lock(transaction: &mut Transaction, study: StudyId) {
    transaction.lock(&format!("import into {study}"));
}

impl Removal {
    /// Hides the scope, from the moment that the transaction is committed.
    pub async fn begin(
        engine: &Engine,
        transaction: &mut Transaction,
        study: StudyId,
        scope: Scope,
    ) -> Result<Self> {
        const LAST: &str = "SELECT COALESCE(MAX(id), 0) FROM attempts WHERE study_id = $1";
        const NOTE: &str = "
            INSERT INTO removals (holder, study_id, kind, subject, last_attempt, held_until)
            VALUES ($1, $2, $3, $4, $5, $6)";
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
            engine.now() + LEASE
        ));
        Ok(Self { engine: engine.clone(), holder, study, scope, last_attempt })
    }

    /// Begins a step, of the addition or of the removal, and renews the lease.
    pub async fn step(&self, steps: &mut Steps<'_>) -> Result<Transaction> {
        const RENEW: &str = "UPDATE removals SET held_until = $1 WHERE holder = $2";
        let mut transaction = steps.begin().await?;
        lock(&mut transaction, self.study);
        match transaction.change(sql!(RENEW, self.engine.now() + LEASE, self.holder)).await? {
            0 => Err(Error::Conflict(
                "This was broken off, because the study’s data was erased meanwhile or the work stood still \
                 for 20 seconds. See what the study has now, and try again."
                    .into(),
            )),
            _ => Ok(transaction),
        }
    }

    /// Steps of an addition, once its grades are stored.
    pub async fn refresh_standings(&self, mut piles: &[Pile]) -> Result<()> {
        let mut steps = self.engine.db.steps();
        while let Some(part) = steps.take(&mut piles) {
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
        Box::pin(async move {
            let (mut steps, mut files) = (self.engine.db.steps(), Vec::new());
            let doomed: Vec<AttemptId> = self.engine.db.all(self.doomed()).await?;
            let mut left = &doomed[..];
            while let Some(part) = steps.take(&mut left) {
                let mut transaction = self.step(&mut steps).await?;
                self.remove(&mut transaction, part).await?;
                steps.commit(transaction).await?;
            }
            if self.scope == Scope::Study {
                whole_study::thin_out(self).await?;
                files = whole_study::unshared_files(&self.engine, self.study).await?;
            }
            let mut transaction = self.step(&mut steps).await?;
            // Requests that were under way may have added a few.
            let latecomers: Vec<AttemptId> = transaction.all(self.doomed()).await?;
            self.remove(&mut transaction, &latecomers).await?;
            self.call_off(&mut transaction);
            self.finish(&mut transaction);
            files.into_iter().for_each(|statement| transaction.queue(statement));
            transaction.queue(ask_for_sweep());
            steps.commit(transaction).await
        })
    }

    fn doomed(&self) -> Statement {
        let all = with_doomed!("SELECT id FROM doomed ORDER BY id");
        self.scope.query(all, self.study, self.last_attempt)
    }

    async fn remove(&self, transaction: &mut Transaction, part: &[AttemptId]) -> Result<()> {
        const COUNT: &str = "
            UPDATE studies SET erased = erased + (SELECT COUNT(*) FROM attempts WHERE id = ANY($1) AND NOT is_preview)
            WHERE id = $2";
        // Those in a table's own words, whose keys end in a long hash. Nobody can draw one meanwhile.
        const IMPORTED_ITEMS: &str = "
            SELECT DISTINCT item_id FROM attempts JOIN answers ON attempt_id = attempts.id JOIN items ON items.id = item_id
            WHERE attempts.id = ANY($1) AND form IS NULL AND length(pairing_key) > 64";
        const UNUSED_ITEMS: &str = "
            DELETE FROM items WHERE id = ANY($1) AND NOT EXISTS (SELECT 1 FROM answers WHERE item_id = items.id)
                AND NOT EXISTS (SELECT 1 FROM worked_items WHERE item_id = items.id)";
        if matches!(self.scope, Scope::Respondent(_) | Scope::Participants) {
            transaction.queue(sql!(COUNT, *part, self.study));
        }
        let items: Vec<ItemId> = transaction.all(sql!(IMPORTED_ITEMS, *part)).await?;
        attempts(transaction, self.study, part).await?;
        transaction.queue(sql!(UNUSED_ITEMS, items[..]));
        Ok(())
    }

    fn finish(&self, transaction: &mut Transaction) {
        // A later table may have passed over the rows of this one, and must be able to bring them in now.
        const FORGET_TABLES: &str =
            "UPDATE imports SET content_hash = CAST(id AS TEXT) WHERE study_id = $1 AND id > $2";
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
    }
}

/// Carries out those whose holders have died.
pub async fn take_over(engine: &Engine) -> Result<()> {
    const LAPSED: &str =
        "SELECT holder, study_id, kind, subject, last_attempt FROM removals WHERE held_until <= $1";
    const TAKE: &str =
        "UPDATE removals SET holder = $1, held_until = $2 WHERE holder = $3 AND held_until <= $4";
    let lapsed = engine.db.all::<(String, _, String, _, _)>(sql!(LAPSED, engine.now())).await?;
    for (earlier, study, kind, subject, last_attempt) in lapsed {
        let (holder, now) = (token::new(), engine.now());
        if engine.db.change(sql!(TAKE, holder, now + LEASE, earlier, now)).await? == 1 {
            let (engine, scope) = (engine.clone(), Scope::from_stored(&kind, subject)?);
            Removal { engine, holder, study, scope, last_attempt }.carry_out().await?;
        }
    }
    Ok(())
}
