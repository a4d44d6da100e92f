//! The `grasp-seq2seq` program.

mod commands;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::{eval, serve, train};

/// A character LSTM for arithmetic questions: train it, measure it, and let it sit Grasp's quiz
#[derive(Parser)]
#[command(name = "grasp-seq2seq", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many processor threads to use [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = commands::within(1..=1024))]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model. The same command again goes on from the last whole epoch
    Train(Box<train::TrainOptions>),
    /// Measure a model on files of questions and answers
    Eval(eval::EvalOptions),
    /// Answer Chat Completions requests on this machine
    Serve(serve::ServeOptions),
}

fn main() -> ExitCode {
    // Without this variable candle counts the processors before every product, and spreads
    // the product over threads that are busy with their own share of the batch.
    #[allow(unsafe_code)]
    // SAFETY: no other thread has started.
    unsafe {
        std::env::set_var("RAYON_NUM_THREADS", "1");
    }
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error.downcast_ref().map(std::io::Error::kind)
                == Some(std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { command, threads }: Cli) -> anyhow::Result<()> {
    let threads =
        threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    match command {
        Command::Train(options) => pool.build()?.install(|| train::run(*options)),
        Command::Eval(options) => pool.build()?.install(|| eval::run(options)),
        Command::Serve(options) => {
            pool.build_global()?;
            serve::run(options)
        }
    }
}
