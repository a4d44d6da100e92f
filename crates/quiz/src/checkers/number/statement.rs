//! Which sentence of a reply gives its answer. The key plays no part, so that samples can be counted as votes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::mentions::{Mention, mentions};
use super::notation::{self, BOLD, UNREAD};
use super::pattern;
use super::sentence::{self, HEDGE, Reading, is_operand};

#[derive(Debug, Default)]
pub struct Statement {
    pub reading: Reading,
    /// It is set forth as the result, so that what came before it is working.
    pub is_firm: bool,
    /// Its number is in a notation that is not read here.
    pub is_unread: bool,
    /// It closes by saying that there is no answer.
    pub declines: bool,
    /// The numbers in that sentence and after it, but for operands.
    pub from_there: Vec<Mention>,
    pub all: Vec<Mention>,
}

const LONGEST_SENTENCE: usize = 1000;
/// A model in a loop may give its answer thousands of times.
const MOST_MARKERS: usize = 20;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:answer|ans)\b(?: to [^.\n]{0,60}?)?(?: ?(?:is|would be|will be|should be|must be)\b:?| ?[:=]| ?\n)|\bfinal result(?: is\b:?|:)",
    )
});
/// Before a marker, these show that it is not the reply's own answer.
static SUPPOSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:if|otherwise|intuitive|tempting|common|naive|first|initial|wrong|think)\b")
});
/// A model that was shown examples may go on to invent the next one.
static NEXT_EXAMPLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?im)^ *(?:q|question|problem)(?: [0-9]+)?:"));
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.!?](?:\s+|$)|\n"));
static SECOND_THOUGHTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:wait|hmm|actually|however|but|mistake|correction|oops|sorry|instead|wrong|incorrect|i mean|no,)",
    )
});
static DECLINING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:can ?not|can't|unable to|impossible to|not possible to) (?:be )?(?:determine|answer|solve|calculate|give|say|tell)|(?:not|n't) (?:\w+ )?enough information|insufficient information|(?:do not|don't) know|no idea|no answer|is (?:unknown|undefined)|error in the (?:problem|question)",
    )
});
static CONCLUDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:so|therefore|thus|hence|in total|total|altogether|in conclusion|finally|this means|that means)\b",
    )
});
/// From a sentence that begins so, the rest checks or explains an answer that has been given.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:(?:let me |let's |to |quick |double-)?(?:check|verif|confirm)|indeed|note\b|explanation|here's (?:how|why)|this (?:fits|matches|agrees|is consistent)|if it were)|^\s*\([^()]*\)\W*$",
    )
});

pub fn read(reply: &str) -> Statement {
    let text = notation::plain(reply);
    let first_marker = MARKER.find(&text).map_or(text.len(), |marker| marker.end());
    let text =
        &text[..NEXT_EXAMPLE.find_at(&text, first_marker).map_or(text.len(), |next| next.start())];
    let (all, mut marked) = (mentions(text), marked(text));
    let declines = marked.is_empty()
        && sentences(text, 0).last().is_some_and(|last| DECLINING.is_match(&text[last]));
    let found =
        marked.pop().map(|(place, reading)| (place, reading, true)).or_else(|| unmarked(text));
    let Some((place, mut reading, is_firm)) = found.filter(|_| !declines) else {
        return Statement {
            declines,
            all,
            is_unread: UNREAD.is_match(text),
            ..Statement::default()
        };
    };
    let later = &text[place.end..];
    if SECOND_THOUGHTS.is_match(later) {
        reading.rivals.extend(mentions(later));
        reading.is_hedged |= DECLINING.is_match(later);
    }
    let mut bold = all
        .iter()
        .filter(|mention| mention.before.last().is_some_and(|word| word.starts_with(BOLD)));
    reading.rivals.extend(bold.next_back().filter(|_| !is_firm || later.contains(BOLD)).cloned());
    reading.rivals.extend(marked.into_iter().filter_map(|(_, earlier)| earlier.answer));
    let value = reading.answer.as_ref().map(|answer| answer.value);
    reading.rivals.retain(|rival| Some(rival.value) != value);
    let mut from_there = mentions(&text[place.start..]);
    from_there.retain(|mention| !is_operand(mention));
    let unread_in =
        if place.start == 0 { &text[place] } else { text[place].trim_start_matches([' ', '-']) };
    Statement { reading, is_firm, is_unread: UNREAD.is_match(unread_in), declines, from_there, all }
}

fn sentences(text: &str, from: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = from;
    let ends =
        SENTENCE_END.find_iter(&text[from..]).map(move |end| from + end.end()).chain([text.len()]);
    let whole = ends.map(move |end| {
        std::mem::replace(&mut start, end)
            .max(text.floor_char_boundary(end.saturating_sub(LONGEST_SENTENCE)))..end
    });
    whole.filter(|place| text[place.clone()].contains(char::is_alphanumeric))
}

fn has_number(text: &str) -> bool {
    !mentions(text).is_empty()
}

/// What follows each phrase such as "the answer is", in order.
fn marked(text: &str) -> Vec<(Range<usize>, Reading)> {
    let markers: Vec<_> = MARKER.find_iter(text).collect();
    let read = |marker: &regex::Match| {
        let place = sentences(text, marker.end()).next()?;
        let (before, sentence) =
            (text[..marker.start()].rsplit(['.', '\n', '!', '?']).next()?, &text[place.clone()]);
        let is_on_its_line = !text[marker.end() - 1..place.start].contains('\n');
        // `Answer:` may also head a whole solution.
        let is_long = sentence.split_whitespace().count() > if is_on_its_line { 10 } else { 3 };
        let is_heading = !marker.as_str().contains(" is")
            && is_long
            && text[place.end..].contains(|letter: char| letter.is_ascii_digit());
        let reading = Some(sentence::read(sentence, true)).filter(|reading| {
            reading.answer.is_some() && !is_heading && !SUPPOSING.is_match(before)
        })?;
        Some((place, reading))
    };
    markers[markers.len().saturating_sub(MOST_MARKERS)..].iter().filter_map(read).collect()
}

/// The last sentence that has a number and is no remark, with whether it is firm.
fn unmarked(text: &str) -> Option<(Range<usize>, Reading, bool)> {
    let all: Vec<Range<usize>> = sentences(text, 0).collect();
    let at = |index: usize| &text[all[index].clone()];
    let mut numbered: Vec<usize> = (0..all.len()).filter(|&index| has_number(at(index))).collect();
    let (&first, &last) = (numbered.first()?, numbered.last()?);
    let remark = (first + 1..=last).find(|&index| REMARK.is_match(at(index)));
    // A reply may also check its rule on the way, and conclude afterwards.
    let concludes_later =
        remark.is_some_and(|remark| remark < last && CONCLUDING.is_match(at(last)));
    // A number that stands alone at the start is the answer, with its working beneath.
    let opens_with_it = first == 0
        && at(0).split_whitespace().count() <= 3
        && mentions(at(0)).len() == 1
        && !at(0).contains('=')
        && !CONCLUDING.is_match(at(last));
    let end = if opens_with_it { Some(1) } else { remark.filter(|_| !concludes_later) };
    numbered.retain(|&index| end.is_none_or(|end| index < end));

    let chosen = *numbered.last()?;
    let mut reading = sentence::read(at(chosen), false);
    let is_unfinished = |index: usize| {
        index + 1 == all.len()
            && at(index)
                .trim_end()
                .ends_with(|letter: char| letter.is_alphabetic() || letter == ':')
            && at(index).split_whitespace().count() > 4
    };
    reading.is_hedged |= (last + 1..all.len()).any(|index| {
        SECOND_THOUGHTS.is_match(at(index)) || HEDGE.is_match(at(index)) || is_unfinished(index)
    });
    reading.is_hedged |= SUPPOSING.is_match(at(chosen).split(',').next()?)
        && MARKER.is_match(at(chosen))
        || at(chosen).trim_start().starts_with("If ")
            && numbered.len() > 1
            && !at(chosen).contains("then");
    let is_concluding = CONCLUDING.is_match(at(chosen));
    if !is_concluding {
        reading.is_hedged |= DECLINING.is_match(text);
        let is_answer_like = |index: &&usize| {
            **index == first && !at(first).contains('=') || CONCLUDING.is_match(at(**index))
        };
        let earlier = numbered[..numbered.len() - 1].iter().filter(is_answer_like);
        reading.rivals.extend(earlier.filter_map(|&index| sentence::read(at(index), false).answer));
    }
    if opens_with_it && at(last).contains('=')
        || chosen < last && !opens_with_it && remark.is_some_and(|remark| remark + 2 < last)
    {
        reading.rivals.extend(sentence::read(at(last), false).answer);
    }
    Some((all[chosen].clone(), reading, is_concluding || first == last))
}
