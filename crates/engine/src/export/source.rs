//! Gives any of a study's tables, part by part, from one snapshot.

use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;

use super::codebook::{self, OwnColumns};
use super::long::LongPart;
use super::{Format, OutputTable, TableName, agreement, batches, printed, questions, summary};
use crate::access::Permit;
use crate::db::Transaction;
use crate::model::{AttemptId, Study};
use crate::results::{Factors, Results, Tests, View};
use crate::{Busy, Error, Result, records, results, standing};

const ATTEMPTS_IN_A_PART: i64 = 200;

pub struct TableSource {
    pub study: Study,
    permit: Permit,
    view: View,
    own_columns: OwnColumns,
    is_printed: bool,
    /// Leaves out whatever could identify a participant, other than their answers.
    pub is_anonymous: bool,
    snapshot: Transaction,
    results: Option<Arc<Results>>,
    tests: Option<Tests>,
    table: TableName,
    /// The last attempt that has been given, or `None` at the table's end.
    position: Option<AttemptId>,
    _slot: OwnedSemaphorePermit,
}

impl TableSource {
    pub async fn open(permit: &Permit, view: View) -> Result<Self> {
        let (engine, study) = (&permit.engine, permit.study.clone());
        let slot = engine.export_slots.clone().acquire_owned().await.map_err(Error::internal)?;
        let own_columns = OwnColumns::of(engine, &study).await?;
        let mut snapshot = standing::snapshot(&engine.db, study.id).await?;
        // Only filters, groups and waves have to be checked against the data.
        let is_plain = view.filters.is_empty()
            && view.groups.is_empty()
            && view.by.iter().all(|name| name != crate::model::WAVE);
        let attempts =
            if is_plain { Vec::new() } else { records::load(&mut snapshot, &study).await? };
        Ok(Self {
            view: view.checked(&study, &Factors::of(&study, &attempts))?,
            study,
            permit: permit.clone(),
            own_columns,
            is_printed: false,
            is_anonymous: false,
            snapshot,
            results: None,
            tests: None,
            table: TableName::Levels,
            position: None,
            _slot: slot,
        })
    }

    pub fn turn_to(&mut self, table: TableName, format: Format) {
        (self.table, self.position) = (table, Some(AttemptId(0)));
        self.is_printed = format.is_printed();
    }

    /// A table has at least one part, so that even an empty one has its header.
    pub async fn next_part(&mut self) -> Result<Option<OutputTable>> {
        let Some(after) = self.position.take() else { return Ok(None) };
        let mut table = match self.table {
            TableName::Levels => summary::levels(&*self.results().await?),
            TableName::Wide => printed::wide(&*self.results().await?, self.is_printed),
            TableName::Means => {
                let is_printed = self.is_printed;
                self.results()
                    .await?
                    .compute(move |results| printed::means(results, is_printed))
                    .await?
            }
            TableName::Hypotheses => {
                let is_printed = self.is_printed;
                self.results()
                    .await?
                    .compute(move |results| summary::hypotheses(results, is_printed))
                    .await?
            }
            TableName::Questions => self.results().await?.compute(questions::questions).await?,
            TableName::Scales => self.results().await?.compute(questions::scales).await?,
            TableName::Headcounts => summary::headcounts(&*self.results().await?),
            TableName::Comparisons | TableName::Contrasts => {
                let results = self.results().await?;
                let tests = match self.tests.take() {
                    Some(tests) => tests,
                    None => results.compute(Results::tests).await?,
                };
                summary::comparisons(
                    &results,
                    self.tests.insert(tests),
                    self.table == TableName::Contrasts,
                )
            }
            TableName::Agreement | TableName::Graders => {
                let found = crate::agreement::read(
                    &mut self.snapshot,
                    self.study.clone(),
                    self.view.clone(),
                )
                .await?;
                match self.table {
                    TableName::Agreement => agreement::agreement(&self.own_columns, &found),
                    _ => agreement::graders(&found),
                }
            }
            TableName::Answers
            | TableName::Grades
            | TableName::Respondents
            | TableName::Unscored
            | TableName::Samples => self.long_part(after).await?,
            TableName::Runs => batches::runs(&self.permit, self.is_anonymous).await?,
            TableName::Imports => batches::imports(&self.permit, self.is_anonymous).await?,
            TableName::Codebook | TableName::All => {
                codebook::codebook(&self.study, &self.own_columns, !self.view.filter().is_empty())
            }
        };
        let filter = Some(self.view.filter())
            .filter(|filter| !filter.is_empty() && self.table.follows_the_view());
        // The tables of results have notes of their own, which say both.
        if table.note.is_empty() {
            let simulated = self.study.is_simulated.then(|| "Simulated data.".to_owned());
            let filtered = filter.as_ref().map(|filter| format!("Filter: {filter}."));
            table.note = Vec::from_iter(simulated.into_iter().chain(filtered)).join(" ");
        }
        if let Some(filter) = filter.filter(|_| !self.is_printed) {
            table.add_constant("filter", filter);
        }
        Ok(Some(table))
    }

    pub async fn results(&mut self) -> Result<Arc<Results>> {
        let results = match self.results.take() {
            Some(results) => results,
            None => results::read(&mut self.snapshot, &self.permit, self.view.clone()).await?,
        };
        Ok(self.results.insert(results).clone())
    }

    fn long_part(&mut self, after: AttemptId) -> Busy<'_, OutputTable> {
        Box::pin(async move {
            let span =
                records::span_after(&mut self.snapshot, &self.study, after, ATTEMPTS_IN_A_PART)
                    .await?;
            self.position = span.map(|(_, last)| last);
            let Self { snapshot, study, view, own_columns, is_anonymous, .. } = self;
            let part = LongPart::load(
                snapshot,
                study,
                view,
                span.unwrap_or((after, AttemptId(0))),
                *is_anonymous,
            )
            .await?;
            match self.table {
                TableName::Answers => part.answers(snapshot, own_columns).await,
                TableName::Unscored => part.unscored(snapshot).await,
                TableName::Samples => part.samples(snapshot).await,
                TableName::Grades => part.grades(snapshot, own_columns).await,
                _ => part.respondents(snapshot, own_columns).await,
            }
        })
    }
}
