//! One person, two devices with two tabs each, and a network that delays, reorders and loses.
//!
//! Each word that is typed is new. It stays alive until the person removes it while seeing it, and
//! every living word must at every moment be on the server or on a device's shelf.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use drafts::{Choice, Draft, Edit, Editor, Reply, Saved, Served, Shelf, fingerprint};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const PLACES: [&str; 2] = ["first", "second"];
const TABS: usize = 4;

#[derive(Clone, Default)]
struct Storage(Rc<RefCell<BTreeMap<i64, Draft>>>);

impl Shelf for Storage {
    fn drafts(&self) -> Vec<Draft> {
        self.0.borrow().values().cloned().collect()
    }

    fn put(&mut self, draft: &Draft) -> bool {
        self.0.borrow_mut().insert(draft.edit.page, draft.clone());
        true
    }

    fn remove(&mut self, draft: &Draft) {
        self.0.borrow_mut().remove(&draft.edit.page);
    }
}

#[derive(Debug, Clone)]
enum Step {
    /// Reloads, or moves on. A place past the last is a page without a box.
    Open(usize),
    Close,
    Append,
    Rewrite,
    Choose(Choice),
    ToggleNetwork,
    /// Sends what waits, and hears back at once.
    Save,
    /// Sends what waits, and gives up waiting for the reply.
    SendSlowly,
    /// One of the slow requests arrives, from whichever tab.
    Arrive(usize),
}

#[derive(Default)]
struct World {
    server: BTreeMap<String, Saved>,
    ever_saved: BTreeSet<String>,
    shelves: [Storage; 2],
    is_offline: [bool; 2],
    tabs: [Option<Editor<Storage>>; TABS],
    on_the_way: Vec<Draft>,
    alive: BTreeSet<String>,
    counter: i64,
}

impl World {
    fn step(&mut self, tab: usize, step: &Step) {
        let device = tab / 2;
        match step {
            Step::Open(_) | Step::Save | Step::SendSlowly if self.is_offline[device] => {}
            Step::Open(place) => self.open(tab, PLACES.get(*place).copied()),
            Step::Close => self.tabs[tab] = None,
            Step::Append => self.type_word(tab, true),
            Step::Rewrite => self.type_word(tab, false),
            Step::Choose(choice) => self.choose(tab, *choice),
            Step::ToggleNetwork => self.is_offline[device] ^= true,
            Step::Save => self.save(tab),
            Step::SendSlowly => {
                self.on_the_way.extend(self.tabs[tab].as_ref().and_then(Editor::next_to_send))
            }
            Step::Arrive(index) if *index < self.on_the_way.len() => {
                let draft = self.on_the_way.remove(*index);
                self.receive(&draft);
            }
            Step::Arrive(_) => {}
        }
    }

    fn open(&mut self, tab: usize, place: Option<&str>) {
        let shelf = self.shelves[tab / 2].clone();
        self.counter += 1;
        self.tabs[tab] = Some(match place {
            None => Editor::without_box(shelf),
            Some(place) => {
                let saved = self.server.get(place).cloned().unwrap_or_default();
                let served = Served {
                    place: place.into(),
                    page: self.counter,
                    base: fingerprint(&saved.text),
                    saved_by: (saved.page, saved.edit),
                };
                Editor::with_box(shelf, served, saved.text, 0)
            }
        });
    }

    fn shown(&self, tab: usize) -> Option<String> {
        Some(self.tabs[tab].as_ref()?.text()?.to_owned())
    }

    fn give_up(&mut self, seen: &str) {
        for word in seen.split_whitespace() {
            self.alive.remove(word);
        }
    }

    fn type_word(&mut self, tab: usize, keeps_the_rest: bool) {
        let Some(shown) = self.shown(tab) else { return };
        self.counter += 1;
        let word = format!("<{}>", self.counter);
        let text = if keeps_the_rest {
            format!("{shown} {word}")
        } else {
            self.give_up(&shown);
            word.clone()
        };
        self.alive.insert(word);
        self.tabs[tab].as_mut().unwrap().typed(text, 0);
    }

    fn choose(&mut self, tab: usize, choice: Choice) {
        let Some(rival) = self.tabs[tab].as_ref().and_then(Editor::rival) else { return };
        match choice {
            Choice::Mine => self.give_up(rival.text()),
            Choice::Theirs => self.give_up(&self.shown(tab).unwrap()),
            Choice::Both => {}
        }
        self.tabs[tab].as_mut().unwrap().choose(&rival, choice, 0);
    }

    fn save(&mut self, tab: usize) {
        while let Some(draft) = self.tabs[tab].as_ref().and_then(Editor::next_to_send) {
            let reply = self.receive(&draft);
            self.tabs[tab].as_mut().unwrap().answered(&draft, reply);
        }
    }

    fn receive(&mut self, draft: &Draft) -> Reply {
        let saved = self.server.entry(draft.place.clone()).or_default();
        match saved.after(&draft.edit) {
            Some(after) => {
                self.ever_saved.insert(after.text.clone());
                *saved = after;
                Reply::Held
            }
            None => Reply::Changed(saved.text.clone()),
        }
    }

    fn on_server(&self) -> String {
        self.server.values().map(|saved| saved.text.as_str()).collect()
    }

    fn check(&self) {
        let drafts = self.shelves.iter().flat_map(Shelf::drafts);
        let kept = self.on_server() + &drafts.map(|draft| draft.edit.text).collect::<String>();
        for word in &self.alive {
            assert!(kept.contains(word), "{word} is lost");
        }
        for editor in self.tabs.iter().flatten().filter(|editor| editor.unsent().is_none()) {
            let text = editor.text().unwrap_or_default();
            assert!(text.is_empty() || self.ever_saved.contains(text), "{text} was never saved");
        }
    }

    /// The person opens each answer on each device, and keeps both versions whenever asked.
    fn come_back(&mut self) {
        self.is_offline = [false; 2];
        self.tabs = Default::default();
        for tab in [0, 2] {
            for place in PLACES {
                self.open(tab, Some(place));
                self.save(tab);
                while self.tabs[tab].as_ref().and_then(Editor::rival).is_some() {
                    self.choose(tab, Choice::Both);
                    self.save(tab);
                }
            }
        }
    }
}

fn step() -> impl Strategy<Value = Step> {
    let choice = prop::sample::select(&[Choice::Mine, Choice::Theirs, Choice::Both][..]);
    prop_oneof![
        5 => (0..=PLACES.len()).prop_map(Step::Open),
        1 => Just(Step::Close),
        3 => Just(Step::Append),
        2 => Just(Step::Rewrite),
        2 => choice.prop_map(Step::Choose),
        1 => Just(Step::ToggleNetwork),
        4 => Just(Step::Save),
        2 => Just(Step::SendSlowly),
        2 => (0..3_usize).prop_map(Step::Arrive),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_typed_is_lost_or_replaced_unseen(steps in prop::collection::vec((0..TABS, step()), 0..90)) {
        let mut world = World::default();
        for (tab, step) in &steps {
            world.step(*tab, step);
            world.check();
        }
        world.come_back();
        let saved = world.on_server();
        prop_assert!(world.alive.iter().all(|word| saved.contains(word)));
        prop_assert!(world.shelves.iter().all(|shelf| shelf.drafts().is_empty()));
    }
}

#[test]
fn a_draft_comes_back_into_its_box_without_a_question() {
    let mut world = World::default();
    for step in [Step::Open(0), Step::Append, Step::Save, Step::Rewrite, Step::Open(0)] {
        world.step(0, &step);
    }
    let editor = world.tabs[0].as_ref().unwrap();
    assert_eq!((editor.text(), editor.rival()), (Some("<3>"), None));
}

#[test]
fn what_is_typed_once_the_browser_has_changed_hands_is_only_ever_offered() {
    let mut world = World::default();
    for step in [Step::Open(0), Step::Append, Step::Save, Step::Rewrite] {
        world.step(0, &step);
    }
    let editor = world.tabs[0].as_mut().unwrap();
    let draft = editor.next_to_send().unwrap();
    editor.answered(&draft, Reply::NotYours("Not yours.".into()));
    for step in [Step::Open(1), Step::Save, Step::Open(0)] {
        world.step(0, &step);
    }
    let editor = world.tabs[0].as_ref().unwrap();
    assert_eq!((editor.text(), editor.rival().unwrap().text()), (Some(" <2>"), "<3>"));
}

#[test]
fn a_stale_draft_is_no_better_for_beginning_with_the_newer_text() {
    let saved = Saved { text: "3".into(), page: 2, edit: 1 };
    let stale =
        Edit { text: "30?".into(), page: 1, edit: 3, base: fingerprint(""), typed_at: None };
    assert_eq!(saved.after(&stale), None);
}

#[test]
fn a_draft_dates_from_the_first_change_that_is_not_saved() {
    let mut world = World::default();
    world.step(0, &Step::Open(0));
    let editor = world.tabs[0].as_mut().unwrap();
    editor.typed("a".into(), 1);
    editor.typed("ab".into(), 2);
    let sent = editor.next_to_send().unwrap();
    editor.typed("abc".into(), 3);
    editor.answered(&sent, Reply::Held);
    assert_eq!([sent.edit.typed_at, editor.unsent().unwrap().edit.typed_at], [Some(1), Some(3)]);
}
