//! The engine against a real database: SQLite, or the PostgreSQL that `GRASP_TEST_DATABASE_URL` names.

mod accounts;
mod answering;
mod assignment;
mod authoring;
mod checking;
mod closing;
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
mod standing;
mod standing_model;
mod submissions;
mod survey_exports;
