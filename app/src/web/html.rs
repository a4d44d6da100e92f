//! Views that only the server shows.
//!
//! Leptos's `AnyView` can also build and update a view in a browser, and that code, made anew for
//! each view, was most of this crate's time to compile. So a view becomes markup at once. It can
//! then borrow what it shows, too.

use std::sync::Arc;

use hydration_context::SsrSharedContext;
use leptos::prelude::*;
use leptos::tachys::html::InertElement;

/// Markup that Leptos has rendered, and so escaped.
pub type Html = InertElement;

/// As `view!`, but gives `Html`.
#[macro_export]
macro_rules! html {
    ($($view:tt)*) => { $crate::web::rendered(leptos::view! { $($view)* }) };
}

pub fn rendered(view: impl RenderHtml) -> Html {
    InertElement::new(view.to_html())
}

/// An island's signals need an owner while it is rendered.
pub fn island(render: impl FnOnce() -> Html) -> Html {
    let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
    let html = owner.with(render);
    owner.unset_with_forced_cleanup();
    html
}
