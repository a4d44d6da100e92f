use std::collections::BTreeSet;

use crate::{passage, sessions, study};

#[test]
fn the_second_step_joins_the_first_steps_pieces_in_six_orders() {
    let study = study("place-value");
    for (form, items) in [
        sessions(&study, "published", 200),
        sessions(&study, "shorter-pieces", 80),
        sessions(&study, "people", 8),
    ]
    .concat()
    {
        for trial in items.chunks(2) {
            let [pieces, joined] =
                [0, 1].map(|step| passage(&trial[step]).split(", ").collect::<Vec<_>>());
            assert_eq!(BTreeSet::from_iter(&pieces).len().to_string(), form.conditions["k"]);
            assert_eq!(BTreeSet::from_iter(&joined).len(), 6);
            for long in &joined {
                let own: BTreeSet<&[u8]> = long.as_bytes().chunks(pieces[0].len()).collect();
                assert_eq!(own, pieces.iter().map(|piece| piece.as_bytes()).collect());
            }
            for (item, shown) in trial.iter().zip([pieces, joined]) {
                let mut sorted = shown.clone();
                sorted.sort_by_key(|number| number.parse::<u64>().unwrap());
                assert!(sorted != shown && item.key == serde_json::json!(sorted));
            }
        }
    }
}
