//! The participants' pages, and what all pages are made of. Each is rendered on the server and works
//! without JavaScript; the islands add autosave, hotkeys and live progress. Views hold no SQL and no rules.
#![recursion_limit = "256"]

pub mod islands;

#[cfg(feature = "ssr")]
pub mod components;
#[cfg(feature = "ssr")]
mod participant;
#[cfg(feature = "ssr")]
pub mod web;

/// The browser half's entry point.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
