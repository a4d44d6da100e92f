//! MiniJinja's fuel counts steps, but forty steps that each double a text would fill any memory.
//! So every value that a template reads or makes is also charged by its size.

use std::cell::Cell;
use std::sync::LazyLock;

use minijinja::value::{Rest, StringInput, ValueKind};
use minijinja::{
    Environment, Error, ErrorKind, State, Template, UndefinedBehavior, Value, filters,
};

use super::charges::{CHARGE, FACTOR, SPEND, with_charges, without_charges};

pub const RUNAWAY: &str = "it does too much: a template may take 300,000 steps and handle 8 MB. \
    Look for a long loop, or a value that keeps growing";

/// An honest prompt takes a few hundred steps.
const FUEL: u64 = 300_000;
/// In bytes, for one run.
pub const ALLOWANCE: usize = 8 << 20;
const DEEPEST: usize = 32;

pub type Outcome<T> = Result<T, Error>;

thread_local!(static LEFT: Cell<usize> = const { Cell::new(0) });

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    // A misspelt name must not leave a silent hole in a question.
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_fuel(Some(FUEL));
    environment.add_filter(CHARGE, |value: Value| charge_for(&value, 0).map(|()| value));
    environment.add_filter(FACTOR, factor);
    environment.add_filter(SPEND, charge);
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

/// A template with its charges written in.
pub struct Metered(String);

pub struct Compiled<'a> {
    template: Template<'a, 'a>,
    left: usize,
}

impl Metered {
    pub fn new(template: &str) -> Self {
        Self(with_charges(template))
    }

    /// All of its runs share `allowance`.
    pub fn compile(&self, allowance: usize) -> Outcome<Compiled<'_>> {
        Ok(Compiled { template: ENVIRONMENT.template_from_str(&self.0)?, left: allowance })
    }

    /// As its author wrote it.
    pub fn at_fault(&self, error: &Error) -> String {
        error.range().map(|range| without_charges(&self.0, range)).unwrap_or_default()
    }
}

impl Compiled<'_> {
    /// The text, and the value that each of `names` has at the end.
    pub fn run(
        &mut self,
        values: Value,
        names: &[String],
    ) -> Outcome<(String, Vec<Option<Value>>)> {
        let allowance = self.left.min(ALLOWANCE);
        LEFT.set(allowance);
        let outcome = self.template.render_captured(values).and_then(|ended| {
            let kept: Vec<_> = names.iter().map(|name| ended.state().lookup(name)).collect();
            kept.iter().flatten().try_for_each(|value| charge_for(value, 0))?;
            Ok((ended.into_output(), kept))
        });
        self.left -= allowance - LEFT.get();
        outcome
    }
}

pub fn is_runaway(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfFuel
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
            {% else %}{{ '%02d' | format(n) }}{% endif %}{{ ' * ' if not loop.last else '' }}{% endfor %} \
            {{ ['a', 'b'] | join('-') | replace('-', '+') }}";
        assert_eq!(render(source, &Map::new()).unwrap(), "01 * -16 * 03 a+b");
    }

    #[test]
    fn every_kind_of_expression_survives_its_charges() {
        let mut plain = minijinja::Environment::new();
        plain.set_trim_blocks(true);
        let long = "x".repeat(100);
        for source in [
            "{% for a, (b, c) in [(1, (2, 3))] if a is not even -%} {{ a ~ b ~ c }}{% else %}-{% endfor %}",
            "{% set a, b = 1, 'x' 'y' %}{% with c = a + 1, d = b %}{{ c }}{{ d[:1] }}{% endwith %}",
            "{{ {'a': {'b': [1.5, 1e-2, 0x10]}}.a.b.0 }} {{ 6 is divisibleby 3 }} {{ 2 not in [1] }}",
            "{% with (a, b) = [1, 2], not = 'n' %}{{ 'abc'[a:][::-1][0] ~ not }}{{ not b is not in [a] }}{% endwith %}",
            "{{ nothing | default('}}') }} {{ nothing is defined }} {{ none is none }} {# {{ * #}",
            "{% set text | upper %}a{% endset %}{% filter replace('A', \"'\") %}{{ text }}{% endfilter %}",
            "{% raw %}{{ a * b }} {% if {% endraw %} {{ dict(a=1, b=2 * 3) | items | list }}",
            "{% set list_1 = [3, 1] %}{{ list_1 | sort(reverse=true) | first * -2 }} {{ 7 // 2 % 2 == 1 }}",
            &format!(
                "{{% if true %}}\n{long}\n{{%- endif -%}}\n {long}{{% if 1 +%}}\n{long}{{% endif %}}"
            ),
        ] {
            assert_eq!(
                render(source, &Map::new()).unwrap(),
                plain.render_str(source, ()).unwrap().trim()
            );
        }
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
                "{{% set k = namespace(v={first}) %}}{{% for _ in range(99) %}}{{% set k.v = \
                 {next} %}}{{% endfor %}}{{{{ k.v }}}}"
            )
        };
        let long = "x".repeat(5000);
        for source in [
            "{% for _ in range(9999) %}{% for _ in range(9999) %}{% endfor %}{% endfor %}".into(),
            format!("{{% for _ in range(9999) %}}{long}{{% endfor %}}"),
            format!(
                "{{% set all %}}{{% for _ in range(9999) %}}{long}{{% endfor %}}{{% endset %}}"
            ),
            format!(
                "{{% for _ in range(9999) %}}{{% raw %}}{{% if %}}{long}{{% endraw %}}{{% endfor %}}"
            ),
            "{% for v in ['x'] recursive %}{{ loop([v ~ v]) }}{% endfor %}".into(),
            format!("{{{{ 'xx'{} }}}}", " | list | string".repeat(30)),
            growing("'x'", "k.v ~ k.v"),
            growing("'x'", "(k.v if true else '') ~ k['v']"),
            growing("[1]", "k.v + k.v"),
            growing("[1]", "[k.v, k.v]"),
            growing("1", "dict(a=k.v, b=k.v)"),
            growing("1", "k"),
            "{% set else = 'xx' %}".to_owned() + &"{% set else = else ~ else %}".repeat(40),
            "{% set not = 'xx' %}".to_owned() + &"{% set not = '' ~ not ~ not %}".repeat(40),
            "{% set s = '%99999d' | format(1) %}{% for _ in range(999) %}{{ s[::-1][0] }}{% endfor %}".into(),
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
        for source in [
            "{{ 'x' * 99999999 }}",
            "{{ (10 ** 15 * [1]) ~ '' }}",
            "{{ 9999999 * 7 | string }}",
            "{{ 9999999 * ('x') }}",
            "{% set recursive = [1] %}{{ (recursive * 10 ** 15) ~ '' }}",
        ] {
            assert!(
                render(source, &Map::new()).unwrap_err().to_string().contains("takes numbers only")
            );
        }
    }
}
