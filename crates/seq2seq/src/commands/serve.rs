//! `grasp-seq2seq serve`

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use tokio::net::TcpListener;

use super::Choice;

#[derive(clap::Args)]
pub struct ServeOptions {
    #[command(flatten)]
    choice: Choice,
    /// The port on 127.0.0.1; with 0, any free one
    #[arg(long, default_value_t = 8090)]
    port: u16,
}

pub fn run(ServeOptions { choice, port }: ServeOptions) -> Result<()> {
    let checkpoint = choice.load()?;
    // Grasp stores the id with each answer, which ties the answer to these weights.
    let name = format!("lstm-{}", checkpoint.model.fingerprint());
    let limit = checkpoint.model.limits().question;
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = (TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await)
            .with_context(|| format!("Port {port} cannot be used. Choose another with --port"))?;
        let address = format!("http://{}/v1", listener.local_addr()?);
        eprintln!("{name} answers questions of up to {limit} characters at {address}");
        eprintln!(
            "To give it the quiz: grasp run arithmetic --model lstm --base-url {address} \
            --forms short --repeats 1"
        );
        Ok(axum::serve(listener, seq2seq::chat::router(checkpoint.model, name)).await?)
    })
}
