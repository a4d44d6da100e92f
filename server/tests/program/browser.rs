//! Just enough of a browser without JavaScript: cookies, redirects and hidden fields.

use std::collections::BTreeMap;

use reqwest::Method;
use reqwest::header::HeaderMap;

use crate::grasp::{PASSWORD, Server};

#[derive(Clone)]
pub struct Browser {
    http: reqwest::Client,
    pub origin: String,
    cookies: BTreeMap<String, String>,
    pub extra_headers: Vec<(&'static str, String)>,
    /// Every address, header and body that it has received.
    pub seen: String,
}

pub struct Page {
    pub path: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Page {
    /// The value of `name` in each tag that contains `marker`.
    pub fn attributes(&self, marker: &str, name: &str) -> Vec<String> {
        let tags = self
            .body
            .split('<')
            .filter_map(|rest| rest.split('>').next())
            .filter(|tag| tag.contains(marker));
        let value = |tag: &str| {
            Some(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?.to_owned())
        };
        tags.map(|tag| value(tag).unwrap_or_default()).collect()
    }
}

impl Browser {
    pub fn new(server: &Server) -> Self {
        #[expect(deprecated, reason = "the provider that the program itself uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .build()
            .unwrap();
        Self {
            http,
            origin: server.url.clone(),
            cookies: BTreeMap::new(),
            extra_headers: vec![],
            seen: String::new(),
        }
    }

    pub async fn signed_in(server: &Server, name: &str) -> Self {
        let mut browser = Self::new(server);
        assert_eq!(
            browser.post("/sign-in", &[("name", name), ("password", PASSWORD)]).await.path,
            "/"
        );
        browser
    }

    pub async fn at_first_question(server: &Server) -> (Self, Page) {
        let mut browser = Self::new(server);
        let mut page = browser.get("/s/algorithms").await;
        for field in [("consent", "on"), ("about-course_level", "doctoral"), ("step", "5")] {
            page = browser.submit(&page, &[field]).await;
        }
        assert_eq!(page.path, "/s/algorithms/q/1");
        (browser, page)
    }

    /// One request, whose redirect is not followed.
    pub async fn send(&mut self, method: Method, path: &str, fields: &[(&str, &str)]) -> Page {
        let cookies: Vec<&str> = self.cookies.values().map(String::as_str).collect();
        let mut request = self
            .http
            .request(method, format!("{}{path}", self.origin))
            .header("cookie", cookies.join("; "));
        for (name, value) in &self.extra_headers {
            request = request.header(*name, value);
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let response = request
            .header("content-type", "application/x-www-form-urlencoded")
            .body(body)
            .send()
            .await
            .unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        for cookie in headers.get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            self.cookies.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
        }
        let body = response.text().await.unwrap();
        self.seen += &format!("{path}\n{headers:?}\n{body}\n");
        Page { path: path.to_owned(), status, headers, body }
    }

    pub async fn get(&mut self, path: &str) -> Page {
        let page = self.send(Method::GET, path, &[]).await;
        self.follow(page).await
    }

    pub async fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Page {
        let page = self.send(Method::POST, path, fields).await;
        self.follow(page).await
    }

    /// Sends the page's last form: these fields, then its hidden ones.
    pub async fn submit(&mut self, page: &Page, fields: &[(&str, &str)]) -> Page {
        let (names, values) = (
            page.attributes("type=\"hidden\"", "name"),
            page.attributes("type=\"hidden\"", "value"),
        );
        let hidden = names.iter().zip(&values).map(|(name, value)| (name.as_str(), value.as_str()));
        let action = page.attributes("method=\"post\"", "action").pop().unwrap();
        self.post(&action, &fields.iter().copied().chain(hidden).collect::<Vec<_>>()).await
    }

    async fn follow(&mut self, mut page: Page) -> Page {
        while let Some(location) = page.headers.get("location") {
            page = self.send(Method::GET, location.to_str().unwrap(), &[]).await;
        }
        page
    }
}
