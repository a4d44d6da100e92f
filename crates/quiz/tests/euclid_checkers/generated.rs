use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{certain_score, verdict};

pub const QUESTIONS: [&str; 7] = [
    "24 15",
    "462 946 steps",
    "most-steps 55",
    "calls 13",
    "unique-bezout",
    "multiplicative",
    "doubling-takes-longer",
];

/// Dividend, divisor, quotient and remainder.
type Step = [i64; 4];

const NOTATIONS: [&str; 16] = [
    "A = Q*B + R",
    "A=BxQ+R",
    r"\( A = B \times Q + R \)",
    "A = B(Q) + R",
    "A mod B = R",
    "A%B=R",
    r"$A \bmod B = R$",
    "A / B = Q r R",
    "A ÷ B = Q, remainder **R**",
    "A - Q*B = R",
    "A ≡ R (mod B)",
    "B goes into A Q times with R left over",
    "divide A by B to get a quotient of Q and a remainder of R",
    "gcd(A, B) = gcd(B, R)",
    "(A, B) → (B, R)",
    "| A | B | Q | R |",
];

fn steps(mut a: i64, mut b: i64) -> Vec<Step> {
    let mut steps = Vec::new();
    while b > 0 {
        steps.push([a, b, a / b, a % b]);
        (a, b) = (b, a % b);
    }
    steps
}

fn result(steps: &[Step]) -> i64 {
    steps.last().unwrap()[1]
}

/// The same steps in every notation and layout, with the result in prose and declared.
fn write_ups(steps: &[Step]) -> Vec<String> {
    let mut workings = Vec::new();
    for notation in NOTATIONS {
        let fill = |step: &Step| {
            let names = ["A", "B", "Q", "R"].iter().zip(step);
            names.fold(notation.to_owned(), |line, (name, n)| line.replace(name, &n.to_string()))
        };
        let lines: Vec<_> = steps.iter().map(fill).collect();
        let numbered = (1..).zip(&lines).map(|(number, line)| format!("{number}. {line}\n"));
        workings.extend([lines.join("\n"), lines.join("; "), numbered.collect()]);
    }
    let remainders: String = steps.iter().map(|step| format!(", {}", step[3])).collect();
    workings.push(format!("{}, {}{remainders}", steps[0][0], steps[0][1]));
    let result = result(steps);
    let closed = workings.iter().flat_map(|working| {
        [
            format!("{working}\nThe GCD is {result}."),
            format!("Zorblat, as my teacher says.\n{working}\nThat was fun.\nAnswer: {result}"),
        ]
    });
    closed.collect()
}

fn inputs() -> impl Strategy<Value = (i64, i64)> {
    (1..1000_i64, 1..1000_i64, 1..20_i64)
        .prop_map(|(a, b, factor)| (a.max(b) * factor, a.min(b) * factor))
}

fn soup() -> impl Strategy<Value = String> {
    let pieces = "0 1 2 3 15 22 24 462 946 -1 999999999999 9223372036854775807 1,000 2.5 ( ) , = \
                  + - * / % ^ -> | \n . gcd gcd( mod remainder quotient divide by is so answer a= b= \
                  x= y= s= t= no yes \\boxed{ } ² ٣ İ";
    let piece = prop::sample::select(pieces.split(' ').collect::<Vec<_>>());
    prop::collection::vec((piece, " ?"), 0..60)
        .prop_map(|pieces| pieces.iter().map(|(piece, gap)| format!("{piece}{gap}")).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_correct_trace_scores_2_in_every_notation((a, b) in inputs()) {
        for answer in write_ups(&steps(a, b)) {
            let verdict = verdict(&format!("{b} {a} steps"), &answer);
            prop_assert_eq!(certain_score(&verdict), Some(2.into()), "{}\n{:?}", answer, verdict);
        }
    }

    #[test]
    fn a_correct_trace_by_subtraction_scores_2(a in 1..200_i64, b in 1..200_i64) {
        prop_assume!(a != b);
        let (mut larger, mut smaller) = (a.max(b), a.min(b));
        let (mut differences, mut pairs) = (String::new(), format!("({larger}, {smaller})"));
        while larger != smaller {
            let rest = larger - smaller;
            differences += &format!("{larger} - {smaller} = {rest}\n");
            pairs += &format!(" -> ({rest}, {smaller})");
            (larger, smaller) = (rest.max(smaller), rest.min(smaller));
        }
        for working in [differences, pairs] {
            let verdict = verdict(&format!("{a} {b} steps"), &format!("{working}\ngcd = {larger}"));
            prop_assert_eq!(certain_score(&verdict), Some(2.into()), "{}\n{:?}", working, verdict);
        }
    }

    #[test]
    fn one_slip_carried_to_a_wrong_result_scores_1(
        (a, b) in inputs(),
        place: prop::sample::Index,
        error in -10..10_i64,
    ) {
        let right = steps(a, b);
        let mut slipped = right[..=place.index(right.len())].to_vec();
        let [_, divisor, quotient, remainder] = slipped.last_mut().unwrap();
        *remainder += error;
        // Other remainders could be misunderstandings, which a person judges.
        prop_assume!((1..*divisor).contains(remainder) && remainder != quotient);
        let rest = steps(*divisor, *remainder);
        slipped.extend(rest);
        prop_assume!(result(&slipped) != result(&right));
        for answer in write_ups(&slipped) {
            let verdict = verdict(&format!("{a} {b} steps"), &answer);
            prop_assert_eq!(certain_score(&verdict), Some(1.into()), "{}\n{:?}", answer, verdict);
        }
    }

    #[test]
    fn no_answer_causes_a_panic(answers in prop::collection::vec(prop_oneof![4 => soup(), 1 => ".{0,80}"], 4)) {
        for answer in answers {
            for question in QUESTIONS {
                let reason = verdict(question, &answer).reason;
                prop_assert!(reason.len() < 300 && !reason.contains('\n'), "{}", reason);
            }
        }
    }
}
