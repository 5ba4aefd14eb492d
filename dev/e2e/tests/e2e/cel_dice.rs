//! Seeded expressions in CEL, over all that a team's rule may use.

use testkit::Seeded;

const GRAMMAR: &str = include_str!("cel_grammar.txt");

pub fn condition(seed: u64) -> String {
    generated('B', 1 + seed as usize % 3, &[], &mut Seeded(seed))
}

fn choices(of_type: char, mark: char) -> Vec<&'static str> {
    let start = format!("{of_type} {mark} ");
    GRAMMAR.lines().filter_map(|line| line.strip_prefix(&start)).flat_map(|line| line.split(" ; ")).collect()
}

fn generated(of_type: char, depth: usize, variables: &[&str], dice: &mut Seeded) -> String {
    // A wrong type now and then tries the type checker.
    let is_any = of_type == 'X' || (dice.one_in(25) && !"RU".contains(of_type));
    let of_type = if is_any { *dice.pick(&['B', 'I', 'I', 'D', 'S', 'S', 'L', 'M', 'O']) } else { of_type };
    let branches = choices(of_type, '+');
    let is_leaf = depth == 0 || branches.is_empty() || dice.one_in(4);
    if is_leaf && of_type != 'R' && !variables.is_empty() && dice.one_in(2) {
        return dice.pick(variables).to_string();
    }
    let pattern = *dice.pick(&if is_leaf { choices(of_type, '=') } else { branches });
    let own = if pattern.contains("(k, v,") { &["k", "v"][..] } else { &["v"] };

    let mut text = String::new();
    let mut rest = pattern;
    while let Some(next) = rest.chars().next() {
        let is_at_a_word = !text.ends_with(|c: char| c.is_alphanumeric() || c == '-');
        let taken = match rest.as_bytes() {
            [b'{', letter, b'}', ..] if letter.is_ascii_alphabetic() => {
                // The body of a macro keeps the depth, or it would seldom do more than name a variable.
                let (depth, variables) = if letter.is_ascii_lowercase() {
                    ((depth - 1).max(1), [variables, own].concat())
                } else {
                    (depth - 1, variables.to_vec())
                };
                text += &generated(letter.to_ascii_uppercase().into(), depth, &variables, dice);
                3
            }
            [b'c', b'.', ..] if is_at_a_word => {
                text += "object.spec.contract.";
                2
            }
            _ => {
                text.push(next);
                next.len_utf8()
            }
        };
        rest = &rest[taken..];
    }
    text
}
