//! The sheets in a grader's hands: those to come, the one on screen, and those that Undo can bring
//! back. It knows nothing of the browser.

use std::collections::VecDeque;

const LOADED_AHEAD: usize = 2;
const MOST_UNDOS: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct TraySheet<Markup> {
    pub answer: String,
    /// It has this grader's grade already, so it is not among those that are left.
    pub is_revising: bool,
    pub markup: Markup,
}

pub struct Tray<Markup> {
    pub shown: Option<TraySheet<Markup>>,
    /// The server has nothing more, and nothing is on screen.
    pub is_finished: bool,
    pub left: i64,
    /// Rises with each act, so that a reply to an older question can be told apart.
    pub moves: u32,
    ahead: VecDeque<TraySheet<Markup>>,
    /// Each with the stamp of what was sent for it. A skip sends nothing.
    behind: Vec<(TraySheet<Markup>, Option<String>)>,
}

impl<Markup> Tray<Markup> {
    pub fn new(shown: Option<TraySheet<Markup>>, left: i64) -> Self {
        Self {
            shown,
            is_finished: false,
            left,
            moves: 0,
            ahead: VecDeque::new(),
            behind: Vec::new(),
        }
    }

    pub fn put_down(&mut self, stamp: Option<String>) {
        let Some(sheet) = std::mem::replace(&mut self.shown, self.ahead.pop_front()) else {
            return;
        };
        self.left -= i64::from(stamp.is_some() && !sheet.is_revising);
        self.behind.push((sheet, stamp));
        if self.behind.len() > MOST_UNDOS {
            self.behind.remove(0);
        }
        self.moves += 1;
    }

    /// Shows the last sheet again, and gives it with the stamp of any act to take back.
    pub fn undo(&mut self) -> Option<(&TraySheet<Markup>, Option<String>)> {
        let (sheet, stamp) = self.behind.pop()?;
        self.left += i64::from(stamp.is_some() && !sheet.is_revising);
        self.shown.take().into_iter().for_each(|shown| self.ahead.push_front(shown));
        // A skipped answer may have come round again.
        self.ahead.retain(|other| other.answer != sheet.answer);
        (self.moves, self.is_finished) = (self.moves + 1, false);
        Some((self.shown.insert(sheet), stamp))
    }

    /// The answers that the server must not offer again, beside those whose grades are unsent.
    pub fn held(&self, mut unsent: Vec<String>) -> Vec<String> {
        unsent.extend(self.shown.iter().chain(&self.ahead).map(|sheet| sheet.answer.clone()));
        unsent
    }

    /// The answer to go on from, if another sheet is wanted.
    pub fn wants_one_after(&self) -> Option<&str> {
        let put_down = self.behind.last().map(|(sheet, _)| sheet);
        let last = self.ahead.back().or(self.shown.as_ref()).or(put_down);
        (self.ahead.len() < LOADED_AHEAD).then(|| last.map_or("", |sheet| &sheet.answer))
    }

    /// Takes the reply to a question that was asked at `moves`, and says whether to ask again.
    pub fn take_in(
        &mut self,
        sheet: Option<TraySheet<Markup>>,
        moves: u32,
        unsent: Vec<String>,
    ) -> bool {
        match sheet.filter(|sheet| !self.held(unsent).contains(&sheet.answer)) {
            Some(sheet) if self.shown.is_none() => {
                (self.shown, self.is_finished) = (Some(sheet), false)
            }
            Some(sheet) => self.ahead.push_back(sheet),
            None if moves != self.moves => {}
            None => {
                self.is_finished = self.shown.is_none();
                return false;
            }
        }
        true
    }

    /// After a refusal, whose cause may hold for them too.
    pub fn forget_ahead(&mut self) {
        self.ahead.clear();
    }

    /// A count that was asked for at `moves` is out of date after any later act.
    pub fn recount(&mut self, left: i64, moves: u32) {
        if moves == self.moves {
            self.left = left;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(answer: &str) -> Option<TraySheet<()>> {
        Some(TraySheet { answer: answer.into(), is_revising: answer == "revised", markup: () })
    }

    fn tray(answers: &[&str]) -> Tray<()> {
        let mut tray = Tray::new(None, 10);
        answers.iter().for_each(|answer| assert!(tray.take_in(sheet(answer), 0, vec![])));
        tray
    }

    #[test]
    fn undo_brings_back_each_sheet_with_its_stamp_and_its_count() {
        let mut tray = tray(&["revised", "b", "c"]);
        assert_eq!(tray.wants_one_after(), None);
        tray.put_down(Some("first".into()));
        tray.put_down(Some("second".into()));
        tray.put_down(None);
        assert_eq!((tray.left, &tray.shown, tray.wants_one_after()), (9, &None, Some("c")));
        let stamps = [(); 3].map(|()| tray.undo().unwrap().1);
        assert_eq!(stamps, [None, Some("second".into()), Some("first".into())]);
        assert_eq!((tray.left, tray.held(vec![]).concat()), (10, "revisedbc".into()));
        assert_eq!(tray.undo(), None);
    }

    #[test]
    fn no_answer_is_in_hand_twice() {
        let mut tray = tray(&["a", "b"]);
        tray.put_down(None);
        assert!(tray.take_in(sheet("a"), 1, vec![]));
        tray.undo();
        assert!(!tray.take_in(sheet("b"), 2, vec![]));
        assert!(!tray.take_in(sheet("unsent"), 2, vec!["unsent".into()]));
        assert_eq!(tray.held(vec![]), ["a", "b"]);
    }

    #[test]
    fn a_reply_from_before_the_last_act_neither_ends_the_queue_nor_sets_the_count() {
        let mut tray = tray(&["a"]);
        tray.put_down(Some("stamp".into()));
        tray.recount(10, 0);
        assert!(tray.take_in(None, 0, vec![]) && !tray.is_finished && tray.left == 9);
        tray.recount(0, 1);
        assert!(!tray.take_in(None, 1, vec![]) && tray.is_finished && tray.left == 0);
        tray.undo();
        assert!(!tray.is_finished);
    }
}
