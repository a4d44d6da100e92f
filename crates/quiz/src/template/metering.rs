//! MiniJinja's fuel counts steps, but forty steps that each double a text would fill any memory.
//! So every value that a template reads or makes is also charged by its size.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use minijinja::machinery::{
    self, CompiledTemplate, Instruction, Instructions, TemplateConfig, Token, Vm, WhitespaceConfig,
};
use minijinja::value::{Rest, StringInput, ValueKind};
use minijinja::{
    AutoEscape, Environment, Error, ErrorKind, State, UndefinedBehavior, Value, filters,
};

pub const RUNAWAY: &str = "it does too much: a template may take 300,000 steps and handle 8 MB. Look for a long loop, or a value that keeps growing";

/// An honest prompt takes a few hundred steps.
const FUEL: u64 = 300_000;
/// In bytes, for one run.
pub const ALLOWANCE: usize = 8 << 20;
const DEEPEST: usize = 32;
const CHARGE: &str = "_charge";
const FACTOR: &str = "_factor";
const SPACES: WhitespaceConfig =
    WhitespaceConfig { keep_trailing_newline: false, lstrip_blocks: false, trim_blocks: true };

type Outcome<T> = Result<T, Error>;

thread_local!(static LEFT: Cell<usize> = const { Cell::new(0) });

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    // A misspelt name must not leave a silent hole in a question.
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(FUEL));
    environment.add_filter(CHARGE, |value: Value| charge_for(&value, 0).map(|()| value));
    environment.add_filter(FACTOR, factor);
    // These make far more than they are given, in one step.
    for name in ["batch", "slice", "indent", "pprint"] {
        environment.remove_filter(name);
    }
    environment.remove_global("debug");
    environment.add_filter(
        "join",
        |state: &State, list: &Value, joint: Option<StringInput<'_>>| {
            let count = list.try_iter().map_or(0, Iterator::count);
            charge(count.saturating_mul(joint.as_ref().map_or(0, |joint| joint.as_str().len())))?;
            filters::join(state, list, joint)
        },
    );
    environment.add_filter(
        "replace",
        |state: &State, text: StringInput<'_>, old: StringInput<'_>, new: StringInput<'_>| {
            charge(text.as_str().matches(old.as_str()).count().saturating_mul(new.as_str().len()))?;
            filters::replace(state, text, old, new)
        },
    );
    environment.add_filter("format", |state: &State, pattern: &Value, values: Rest<Value>| {
        for field in pattern.as_str().unwrap_or_default().split('%').skip(1) {
            // A field may name a value, and may ask for any width.
            values
                .iter()
                .filter(|_| field.starts_with('('))
                .try_for_each(|value| charge_for(value, 0))?;
            let spec = field
                .split_once(')')
                .filter(|_| field.starts_with('('))
                .map_or(field, |(_, rest)| rest);
            let widths = spec
                .split(char::is_alphabetic)
                .next()
                .unwrap_or_default()
                .split(|letter: char| !letter.is_ascii_digit());
            widths
                .filter(|digits| !digits.is_empty())
                .try_for_each(|digits| charge(digits.parse().unwrap_or(usize::MAX)))?;
        }
        filters::format(state, pattern, values)
    });
    environment
});

/// A template in which no product is of two constants, since the compiler works those out unmetered.
pub struct Source(String);

pub struct Program<'a> {
    instructions: Instructions<'a>,
    left: usize,
}

impl Source {
    pub fn new(template: &str) -> Self {
        let (mut text, mut copied) = (String::new(), 0);
        let tokens =
            machinery::tokenize(template, false, Default::default(), SPACES).map_while(Result::ok);
        let mut opens_argument = false;
        for (token, span) in tokens {
            // There a star spreads a list.
            if matches!(token, Token::Mul) && !opens_argument {
                let start = span.start_offset as usize;
                text.extend([&template[copied..start], "|", CHARGE]);
                copied = start;
            }
            opens_argument = matches!(token, Token::ParenOpen | Token::Comma);
        }
        Self(text + &template[copied..])
    }

    /// All of the program's runs share `allowance`.
    pub fn compile(&self, allowance: usize) -> Outcome<Program<'_>> {
        let settings = TemplateConfig {
            syntax_config: Default::default(),
            ws_config: SPACES,
            default_auto_escape: Arc::new(|_| AutoEscape::None),
        };
        let compiled = CompiledTemplate::new("template", &self.0, &settings)?;
        Ok(Program { instructions: metered(&compiled.instructions), left: allowance })
    }

    /// As its author wrote it.
    pub fn at_fault(&self, error: &Error) -> String {
        error
            .range()
            .and_then(|range| self.0.get(range))
            .unwrap_or_default()
            .replace(&format!("|{CHARGE}"), "")
    }
}

impl Program<'_> {
    /// The text, and the value that each of `names` has at the end.
    pub fn run(
        &mut self,
        values: Value,
        names: &[String],
    ) -> Outcome<(String, Vec<Option<Value>>)> {
        let (allowance, blocks, mut text) =
            (self.left.min(ALLOWANCE), BTreeMap::new(), String::new());
        LEFT.set(allowance);
        let ran = Vm::new(&ENVIRONMENT).eval(
            &self.instructions,
            values,
            &blocks,
            &mut machinery::make_string_output(&mut text),
            AutoEscape::None,
        );
        let kept = ran.and_then(|(_, state)| {
            let kept: Vec<Option<Value>> = names.iter().map(|name| state.lookup(name)).collect();
            kept.iter().flatten().try_for_each(|value| charge_for(value, 0))?;
            Ok(kept)
        });
        self.left -= allowance - LEFT.get();
        Ok((text, kept?))
    }
}

pub fn is_runaway(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfFuel
}

/// The steps that are not charged make no more than the sum of values that were.
fn metered<'a>(plain: &Instructions<'a>) -> Instructions<'a> {
    use Instruction::*;
    let filter = |name| ApplyFilter(name, Some(1), !0);
    let (mut metered, mut places) = (Instructions::new(plain.name(), plain.source()), Vec::new());
    for (index, step) in (0..).map_while(|index| Some((index, plain.get(index)?.clone()))) {
        places.push(metered.len() as u32);
        let steps = match step {
            EmitRaw(text) => vec![LoadConst(text.into()), filter(CHARGE), Emit],
            Mul => vec![filter(FACTOR), Swap, filter(FACTOR), Swap, Mul],
            Lookup(_) if is_only_indexed(plain, index) => vec![step],
            Lookup(_) | GetAttr(_) | GetItem | LoadConst(_) | ApplyFilter(..)
            | CallFunction(..) | CallMethod(..) | CallObject(_) => vec![step, filter(CHARGE)],
            _ => vec![step],
        };
        for step in steps {
            match plain.get_span(index) {
                Some(span) => metered.add_with_span(step, span),
                None => metered.add_with_line(step, plain.get_line(index).unwrap_or(0) as u16),
            };
        }
    }
    places.push(metered.len() as u32);
    for index in 0..metered.len() as u32 {
        if let Some(
            Iterate(to) | Jump(to) | JumpIfFalse(to) | JumpIfFalseOrPop(to) | JumpIfTrueOrPop(to),
        ) = metered.get_mut(index)
        {
            *to = places[*to as usize];
        }
    }
    metered
}

/// Whether just one part is taken from the value that this step reads, as in `list[i + 1]`.
fn is_only_indexed(plain: &Instructions<'_>, index: u32) -> bool {
    use Instruction::*;
    let mut values_above = 0;
    for step in (index + 1..).map_while(|index| plain.get(index)) {
        match (step, values_above) {
            (GetAttr(_), 0) | (GetItem, 1) => return true,
            (Lookup(_) | LoadConst(_), _) => values_above += 1,
            (GetAttr(_), 1..) => {}
            (GetItem | Add | Sub | IntDiv | Rem, 2..) => values_above -= 1,
            _ => return false,
        }
    }
    false
}

fn factor(value: Value) -> Outcome<Value> {
    match value.kind() {
        ValueKind::Number | ValueKind::Bool | ValueKind::Undefined => Ok(value),
        _ => Err(Error::new(ErrorKind::InvalidOperation, "`*` takes numbers only")),
    }
}

fn charge(bytes: usize) -> Outcome<()> {
    let left = LEFT.get().checked_sub(bytes);
    LEFT.set(left.unwrap_or(0));
    left.map(drop).ok_or_else(|| ErrorKind::OutOfFuel.into())
}

/// A namespace that holds itself passes any depth.
fn charge_for(value: &Value, depth: usize) -> Outcome<()> {
    charge(if depth > DEEPEST { usize::MAX } else { 8 + value.as_str().map_or(0, str::len) })?;
    if let (ValueKind::Seq | ValueKind::Iterable | ValueKind::Map, Ok(parts)) =
        (value.kind(), value.try_iter())
    {
        for part in parts {
            charge_for(&part, depth + 1)?;
            if value.kind() == ValueKind::Map {
                charge_for(&value.get_item(&part)?, depth + 1)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::Map;

    use crate::template::render;

    #[test]
    fn honest_templates_come_out_as_they_would_unmetered() {
        let source = "{% for n in [3, 1, 2] | sort %}\n{% if n > 1 and not loop.last %}{{ -n * 2 ** 3 * [n] | length }}\
            {% else %}{{ '%02d' | format(n) }}{% endif %}{{ ' * ' if not loop.last else '' }}{% endfor %} {{ ['a', 'b'] | join('-') | replace('-', '+') }}";
        assert_eq!(render(source, &Map::new()).unwrap(), "01 * -16 * 03 a+b");
    }

    #[test]
    fn a_long_list_can_be_indexed_in_a_loop() {
        let source = "{% set list = range(*[1, 5001]) | list %}{% set k = namespace(v=0) %}\
            {% for i in range(4999) %}{% set k.v = k.v + list[i + 1] - list[i] %}{% endfor %}{{ k.v }}";
        assert_eq!(render(source, &Map::new()).unwrap(), "4999");
    }

    #[test]
    fn every_way_of_growing_is_stopped() {
        let growing = |first: &str, next: &str| {
            format!(
                "{{% set k = namespace(v={first}) %}}{{% for _ in range(99) %}}{{% set k.v = {next} %}}{{% endfor %}}{{{{ k.v }}}}"
            )
        };
        let long = "x".repeat(5000);
        for source in [
            "{% for _ in range(9999) %}{% for _ in range(9999) %}{% endfor %}{% endfor %}".into(),
            format!("{{% for _ in range(9999) %}}{long}{{% endfor %}}"),
            growing("'x'", "k.v ~ k.v"),
            growing("[1]", "k.v + k.v"),
            growing("[1]", "[k.v, k.v]"),
            growing("1", "dict(a=k.v, b=k.v)"),
            growing("1", "k"),
            growing("['x']", "[k.v[0] ~ k.v[0]]"),
            growing("'x'", "k.v | replace('x', 'xxxxxxxx')"),
            format!("{{{{ range(99999) | join('{long}') }}}}"),
            format!("{{{{ ['{long}'] | map('replace', '', '{long}') | list }}}}"),
            "{{ '%999999999999d' | format(1) }}".into(),
        ] {
            let fault = render(&source, &Map::new()).unwrap_err().to_string();
            assert!(
                fault.contains("does too much"),
                "{}: {fault}",
                &source[..source.len().min(90)]
            );
        }
        for source in ["{{ 'x' * 99999999 }}", "{{ (10 ** 15 * [1]) ~ '' }}"] {
            assert!(
                render(source, &Map::new()).unwrap_err().to_string().contains("takes numbers only")
            );
        }
    }
}
