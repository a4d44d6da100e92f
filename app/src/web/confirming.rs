//! What cannot be undone asks first.

use engine::access::Account;
use leptos::prelude::*;

use super::{Fields, ONCE, Page, Reply};
use crate::components::{hidden, once};

const CONFIRMED: &str = "confirmed";

pub struct Question {
    pub heading: String,
    pub consequence: String,
    /// The button that goes ahead.
    pub yes: &'static str,
    /// Where the other answer leads.
    pub back: String,
}

impl Fields {
    pub fn is_confirmed(&self) -> bool {
        self.get(CONFIRMED).is_some()
    }
}

impl Question {
    /// Its page sends `fields` to the same address again, confirmed.
    pub fn ask(self, account: Account, fields: Fields) -> Reply {
        let Self { heading, consequence, yes, back } = self;
        let title = heading.clone();
        let body = move || {
            let passed_on = fields.pairs().filter(|(name, _)| *name != ONCE);
            view! {
                <form class="card narrow-card" method="post">
                    {once()}
                    {passed_on.map(|(name, value)| hidden(name, value)).collect_view()}
                    {hidden(CONFIRMED, "yes")}
                    <h1>{heading}</h1>
                    <p>{consequence}</p>
                    <div class="actions">
                        <button class="primary">{yes}</button>
                        <a class="button" href=back>"No, go back"</a>
                    </div>
                </form>
            }
            .into_any()
        };
        Page::new(title, body).for_staff(account).reply()
    }
}
