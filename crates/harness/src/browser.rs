//! Just enough of a browser without JavaScript: cookies, redirects and hidden fields.

use std::collections::BTreeMap;
use std::io::{self, Read};

use http_body_util::{BodyExt, Full};
pub use hyper::Method;
use hyper::body::Bytes;
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::{HeaderMap, Request};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use crate::{PASSWORD, Server};

const FORM: &str = "application/x-www-form-urlencoded";

/// It keeps one connection open, which is cheap enough to have thousands.
#[derive(Default)]
pub struct Browser {
    /// With the origin that it leads to.
    connection: Option<(String, SendRequest<Full<Bytes>>)>,
    pub origin: String,
    cookies: BTreeMap<String, String>,
    pub extra_headers: Vec<(&'static str, String)>,
    /// Every address, header and body that it has received, unless it is forgetful.
    pub seen: String,
    pub is_forgetful: bool,
}

/// Another tab, on a connection of its own.
impl Clone for Browser {
    fn clone(&self) -> Self {
        Self {
            cookies: self.cookies.clone(),
            extra_headers: self.extra_headers.clone(),
            ..Self::at(&self.origin)
        }
    }
}

pub struct Page {
    pub path: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

fn attributes(html: &str, marker: &str, name: &str) -> Vec<String> {
    let tags = html
        .split('<')
        .filter_map(|rest| rest.split('>').next())
        .filter(|tag| tag.contains(marker));
    let value =
        |tag: &str| Some(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?.to_owned());
    tags.map(|tag| value(tag).unwrap_or_default()).collect()
}

impl Page {
    /// The value of `name` in each tag that contains `marker`.
    pub fn attributes(&self, marker: &str, name: &str) -> Vec<String> {
        attributes(&self.body, marker, name)
    }

    pub fn location(&self) -> Option<&str> {
        self.headers.get("location").map(|location| location.to_str().unwrap())
    }

    /// The path of the own link that it shows.
    pub fn own_link(&self) -> String {
        let shown = self.body.split_once("<code>http://").unwrap().1.split('<').next().unwrap();
        shown[shown.find('/').unwrap()..].to_owned()
    }

    /// Where its last form goes, and what it would send: these fields, then its hidden ones.
    pub fn form(&self, fields: &[(&str, &str)]) -> (String, String) {
        let start = self.body.rfind("<form method=\"post\"").expect(&self.body);
        let form = &self.body[start..];
        let hidden = |name| attributes(form, "type=\"hidden\"", name);
        let mut body = form_urlencoded::Serializer::new(String::new());
        let kept = hidden("name").into_iter().zip(hidden("value"));
        let kept = kept.filter(|(name, _)| fields.iter().all(|(given, _)| given != name));
        body.extend_pairs(fields).extend_pairs(kept);
        let action = attributes(form, "method=\"post\"", "action").remove(0);
        (if action.is_empty() { self.path.clone() } else { action }, body.finish())
    }
}

impl Browser {
    pub fn new(server: &Server) -> Self {
        Self::at(&server.url)
    }

    pub fn at(origin: &str) -> Self {
        Self { origin: origin.to_owned(), ..Self::default() }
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
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.try_send(method, path, FORM, body.into()).await.unwrap()
    }

    pub async fn try_get(&mut self, path: &str) -> io::Result<Page> {
        self.try_send(Method::GET, path, FORM, Vec::new()).await
    }

    /// Takes what `Page::form` gives.
    pub async fn try_post(&mut self, (action, body): &(String, String)) -> io::Result<Page> {
        self.try_send(Method::POST, action, FORM, body.clone().into()).await
    }

    /// An error if the server cannot be reached, or goes before it has answered.
    pub async fn try_send(
        &mut self,
        method: Method,
        path: &str,
        media_type: &str,
        body: Vec<u8>,
    ) -> io::Result<Page> {
        let host = self.origin.trim_start_matches("http://");
        let mut request = Request::builder().method(method).uri(path.split('#').next().unwrap());
        let cookies = self.cookies.values().map(String::as_str).collect::<Vec<_>>().join("; ");
        let usual = [
            ("host", host),
            ("cookie", &cookies),
            ("content-type", media_type),
            ("accept-encoding", "gzip"),
        ];
        for (name, value) in usual
            .into_iter()
            .chain(self.extra_headers.iter().map(|(name, value)| (*name, value.as_str())))
        {
            request = request.header(name, value);
        }
        let mut connection = self.connection().await?;
        let response = connection.send_request(request.body(body.into()).unwrap()).await;
        let (response, body) = response.map_err(io::Error::other)?.into_parts();
        let mut bytes = Vec::from(body.collect().await.map_err(io::Error::other)?.to_bytes());
        self.connection = Some((self.origin.clone(), connection));

        let headers = response.headers;
        if headers.contains_key("content-encoding") {
            flate2::bufread::GzDecoder::new(&std::mem::take(&mut bytes)[..])
                .read_to_end(&mut bytes)?;
        }
        for cookie in headers.get_all("set-cookie") {
            self.set_cookie(cookie.to_str().unwrap().split(';').next().unwrap());
        }
        let body = String::from_utf8_lossy(&bytes).into_owned();
        if !self.is_forgetful {
            self.seen += &format!("{path}\n{headers:?}\n{body}\n");
        }
        Ok(Page { path: path.to_owned(), status: response.status.as_u16(), headers, body })
    }

    /// Takes `name=value`.
    pub fn set_cookie(&mut self, pair: &str) {
        self.cookies.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
    }

    async fn connection(&mut self) -> io::Result<SendRequest<Full<Bytes>>> {
        if let Some((origin, mut open)) = self.connection.take()
            && origin == self.origin
            && open.ready().await.is_ok()
        {
            return Ok(open);
        }
        let stream = TcpStream::connect(self.origin.trim_start_matches("http://")).await?;
        stream.set_nodelay(true)?;
        let (sender, connection) =
            handshake(TokioIo::new(stream)).await.map_err(io::Error::other)?;
        tokio::spawn(connection);
        Ok(sender)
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
        let page = self.try_post(&page.form(fields)).await.unwrap();
        self.follow(page).await
    }

    async fn follow(&mut self, mut page: Page) -> Page {
        while let Some(location) = page.location() {
            page = self.try_get(location).await.unwrap();
        }
        page
    }
}
