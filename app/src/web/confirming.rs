//! What cannot be undone asks first.

use engine::model::Account;
use leptos::prelude::*;

use super::{Fields, ONCE, Page, Reply, html};
use crate::components::{Hidden, HiddenFields, Once};

pub const CONFIRMED: &str = "confirmed";

pub struct Confirmation<'a> {
    pub heading: &'a str,
    pub consequence: &'a str,
    /// The button that goes ahead.
    pub yes: &'a str,
    /// Where the other answer leads.
    pub back: &'a str,
}

impl Fields {
    pub fn is_confirmed(&self) -> bool {
        self.get(CONFIRMED).is_some()
    }
}

impl Confirmation<'_> {
    /// Its page sends `fields` to the same address again, confirmed.
    pub fn ask<'a>(self, account: impl Into<Option<&'a Account>>, fields: &Fields) -> Reply {
        let body = html! {
            <form class="card narrow-card" method="post">
                <Once />
                <HiddenFields fields=fields.without(&[ONCE, CONFIRMED]) />
                <Hidden name=CONFIRMED value="yes" />
                <h1>{self.heading}</h1>
                <p>{self.consequence}</p>
                <div class="actions">
                    <button class="primary">{self.yes}</button>
                    <a class="button" href=self.back>"No, go back"</a>
                </div>
            </form>
        };
        Page::new(self.heading, body).for_staff(account).reply()
    }
}
