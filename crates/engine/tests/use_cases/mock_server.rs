//! wiremock's server blocks on a Tokio lock when it is dropped, for ever if the task has just used up its
//! budget on reading rows. So this one is dropped on another thread.

pub struct MockServer(Option<wiremock::MockServer>);

impl MockServer {
    pub async fn start() -> Self {
        Self(Some(wiremock::MockServer::start().await))
    }
}

impl std::ops::Deref for MockServer {
    type Target = wiremock::MockServer;

    fn deref(&self) -> &Self::Target {
        self.0.as_ref().unwrap()
    }
}

impl Drop for MockServer {
    fn drop(&mut self) {
        let server = self.0.take();
        let is_content = std::thread::spawn(|| drop(server)).join().is_ok();
        assert!(is_content || std::thread::panicking(), "a mock's expectation was not met");
    }
}
