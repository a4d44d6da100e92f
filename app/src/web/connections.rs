//! Takes connections, up to a number, and ends those that say nothing.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use futures::future::BoxFuture;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// Any more wait to be accepted.
const MOST_CONNECTIONS: usize = 20_000;
/// For a request's head to arrive, which also ends an idle connection.
pub(super) const SILENCE: Duration = Duration::from_secs(30);
const LONGEST_HEAD: usize = 64 * 1024;

/// Ends once `stop` is done, and so are the requests under way.
pub fn serve(
    mut listener: TcpListener,
    router: Router,
    stop: BoxFuture<'static, ()>,
) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(SILENCE).max_buf_size(LONGEST_HEAD);
        let (places, open) = (Arc::new(Semaphore::new(MOST_CONNECTIONS)), GracefulShutdown::new());
        let (service, mut stop) = (TowerToHyperService::new(router), pin!(stop));
        loop {
            let accepting = async {
                (places.clone().acquire_owned().await, Listener::accept(&mut listener).await)
            };
            let (place, (stream, _)) = tokio::select! {
                accepted = accepting => accepted,
                () = &mut stop => break,
            };
            // Without this, the end of a page waits for the browser to acknowledge its beginning.
            let _ = stream.set_nodelay(true);
            let connection =
                open.watch(http.serve_connection(TokioIo::new(stream), service.clone()));
            tokio::spawn(async move {
                let _place = place;
                // How a connection ends is its own affair.
                let _ = connection.await;
            });
        }
        drop(listener);
        open.shutdown().await
    })
}
