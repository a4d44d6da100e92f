//! The engine against a real database: SQLite, or the PostgreSQL that `GRASP_TEST_DATABASE_URL` names.

mod accounts;
mod answering;
mod checking;
mod comparing;
mod double_marking;
mod exporting;
mod grading;
mod import;
mod judging;
mod lab;
mod results;
mod runs;
