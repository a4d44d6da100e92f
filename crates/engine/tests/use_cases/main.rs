//! The engine against a real database: SQLite, or the PostgreSQL that `GRASP_TEST_DATABASE_URL` names.

mod accounts;
mod answering;
mod authoring;
mod checking;
mod comparing;
mod double_marking;
mod exporting;
mod grading;
mod import;
mod judging;
mod lab;
mod number_studies;
mod pairing;
mod providers;
mod recruiting;
mod results;
mod run_limits;
mod runs;
mod survey_exports;
