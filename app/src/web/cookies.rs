use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use engine::time::Millis;

use super::{App, Reply};

pub const SIGN_IN: &str = "grasp_sign_in";
/// It lets nobody in, but gives the browser sign-in tries of its own.
pub const BROWSER: &str = "grasp_browser";

pub fn read(headers: &HeaderMap, name: &str) -> Option<String> {
    // Other programs on the same host may have set cookies that are not ASCII.
    headers.get_all(COOKIE).iter().find_map(|header| {
        let header = String::from_utf8_lossy(header.as_bytes());
        if !header.contains(name) {
            return None;
        }
        Cookie::split_parse(header)
            .flatten()
            .find(|cookie| cookie.name() == name)
            .map(|cookie| cookie.value().to_owned())
    })
}

pub struct NewCookie<'a> {
    pub name: &'static str,
    pub value: &'a str,
    pub path: &'a str,
    /// With none, it lasts until the browser closes.
    pub lifetime: Option<Millis>,
}

impl NewCookie<'_> {
    pub fn set_on(self, app: &App, mut response: Response) -> Reply {
        let mut cookie = Cookie::build((self.name, self.value))
            .path(self.path)
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(
                app.site.public_origin.as_ref().is_some_and(|origin| origin.starts_with("https:")),
            )
            .build();
        cookie.set_max_age(self.lifetime.map(Duration::milliseconds));
        let value = HeaderValue::from_str(&cookie.to_string())
            .map_err(|error| engine::Error::Internal(error.to_string()))?;
        response.headers_mut().append(SET_COOKIE, value);
        Ok(response)
    }
}
