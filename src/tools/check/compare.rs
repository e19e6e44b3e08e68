//! Compares two outputs as a user would: in any order of lines, and with floats rounded another way.

use std::cmp::Ordering;

use bstr::ByteSlice;

use crate::base::text::quote;
use crate::hadoop::record::Batch;

const SHOWN: usize = 3;

/// An output's lines, sorted.
#[derive(Clone, Default, PartialEq)]
pub struct Lines(pub Vec<Vec<u8>>);

/// The lines that only the first, and only the second, of two outputs has.
pub struct Difference(pub Lines, pub Lines);

/// Runs of letters, digits and the like, and each other byte alone.
fn tokens(line: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | 0x80..);
    line.chunk_by(|a, b| is_word(*a) && is_word(*b)).collect()
}

/// A line's text with its numbers taken out, and the numbers.
fn skeleton(line: &[u8]) -> (Box<[u8]>, Box<[&str]>) {
    static NUMBER: std::sync::LazyLock<Option<regex::bytes::Regex>> =
        std::sync::LazyLock::new(|| {
            regex::bytes::Regex::new(r"(?-u)-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?").ok()
        });
    let Some(number) = &*NUMBER else {
        return (line.into(), Box::default());
    };
    (
        number.replace_all(line, &b"#"[..]).into(),
        number
            .find_iter(line)
            .filter_map(|found| found.as_bytes().to_str().ok())
            .collect(),
    )
}

/// Whether two numbers could be one sum taken in two orders. Integers must be equal.
fn are_close(a: &str, b: &str) -> bool {
    let (Ok(x), Ok(y)) = (a.parse::<f64>(), b.parse::<f64>()) else {
        return a == b;
    };
    if a == b || ![a, b].iter().any(|text| text.contains(['.', 'e', 'E'])) {
        return a == b;
    }
    let mantissas = [a, b].map(|text| text.split(['e', 'E']).next().unwrap_or(text));
    let digits = mantissas
        .map(|text| {
            text.trim_start_matches(['-', '0', '.'])
                .bytes()
                .filter(u8::is_ascii_digit)
                .count()
        })
        .into_iter()
        .max()
        .unwrap_or(0);
    let decimals = mantissas
        .map(|text| {
            text.split_once('.')
                .map_or(0, |(_, fraction)| fraction.len())
        })
        .into_iter()
        .max()
        .unwrap_or(0);
    // awk prints six digits and an f32 has about seven. A rounded figure may tip over by one in its last place.
    let relative = if digits <= 6 && decimals > 2 || digits == 6 {
        2e-5
    } else if digits <= 9 {
        1e-6
    } else {
        1e-9
    };
    let exponent = |text: &str| {
        text.split_once(['e', 'E'])
            .and_then(|(_, power)| power.parse::<i32>().ok())
            .unwrap_or(0)
    };
    let place = exponent(a).min(exponent(b)).saturating_sub(decimals as i32);
    let last_place = if decimals > 0 {
        1.01 * 10f64.powi(place)
    } else {
        0.0
    };
    // Terms that cancel leave dust, which is zero or has all of a float's digits.
    let dust = if x == 0.0 || y == 0.0 || digits > 5 {
        1e-9
    } else {
        0.0
    };
    (x - y).abs() <= (relative * x.abs().max(y.abs())).max(last_place).max(dust)
}

impl Lines {
    pub fn of(batches: &[Batch]) -> Self {
        let texts: Vec<_> = batches
            .iter()
            .map(crate::mapreduce::write::lines_of)
            .collect();
        Self::sorted(
            texts
                .iter()
                .flat_map(|text| text.split_inclusive(|byte| *byte == b'\n'))
                .map(|line| line[..line.len() - 1].to_vec()),
        )
    }

    fn sorted(lines: impl Iterator<Item = Vec<u8>>) -> Self {
        let mut lines: Vec<_> = lines.collect();
        lines.sort_unstable();
        Self(lines)
    }

    /// What is left of each list after pairing off the items that `order` finds equal. Neither list is copied.
    fn unpaired<T>(
        mut a: Vec<T>,
        mut b: Vec<T>,
        order: impl Fn(&T, &T) -> Ordering,
    ) -> (Vec<T>, Vec<T>) {
        let mut is_paired = vec![false; b.len()];
        let mut next = 0;
        a.retain(|item| {
            while let Some(other) = b.get(next) {
                match order(item, other) {
                    Ordering::Less => break,
                    Ordering::Greater => next += 1,
                    Ordering::Equal => {
                        is_paired[next] = true;
                        next += 1;
                        return false;
                    }
                }
            }
            true
        });
        let mut is_paired = is_paired.into_iter();
        b.retain(|_| is_paired.next() == Some(false));
        (a, b)
    }

    /// `None` if the outputs are the same.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let (a, b) = Self::unpaired(self.0.iter().collect(), other.0.iter().collect(), Ord::cmp);
        let numerically = |a: &[&str], b: &[&str], tolerant: bool| {
            let value = |text: &&str| text.parse::<f64>().unwrap_or_default();
            let differing = a
                .iter()
                .zip(b)
                .find(|(a, b)| if tolerant { !are_close(a, b) } else { a != b });
            differing.map_or(Ordering::Equal, |(a, b)| {
                value(a).total_cmp(&value(b)).then(a.cmp(b))
            })
        };
        let [a, b] = [a, b].map(|lines| {
            let mut parsed: Vec<_> = lines
                .into_iter()
                .map(|line| (skeleton(line), line))
                .collect();
            parsed.sort_unstable_by(|(a, _), (b, _)| {
                a.0.cmp(&b.0).then_with(|| numerically(&a.1, &b.1, false))
            });
            parsed
        });
        let (a, b) = Self::unpaired(a, b, |(a, _), (b, _)| {
            a.0.cmp(&b.0).then_with(|| numerically(&a.1, &b.1, true))
        });
        let [a, b] =
            [a, b].map(|left| Self::sorted(left.into_iter().map(|(_, line)| line.clone())));
        (!a.0.is_empty() || !b.0.is_empty()).then_some(Difference(a, b))
    }

    /// The first few, quoted.
    pub fn shown(&self) -> String {
        let more = if self.0.len() > SHOWN {
            format!(" and {} more", self.0.len() - SHOWN)
        } else {
            String::new()
        };
        if self.0.is_empty() {
            "nothing".to_owned()
        } else {
            self.0
                .iter()
                .take(SHOWN)
                .map(quote)
                .collect::<Vec<_>>()
                .join(", ")
                + &more
        }
    }
}

impl Difference {
    /// Whether the lines hold the same lists in another order. Columns that trade places are no list.
    pub fn is_reordered_lists(&self, whole: &Lines) -> bool {
        let columns = |line: &Vec<u8>| line.find_iter(b"\t").count();
        let is_table = whole
            .0
            .iter()
            .all(|line| columns(line) == columns(&whole.0[0]));
        let normal = |line: &Vec<u8>| {
            let fields = line
                .splitn(if is_table { usize::MAX } else { 2 }, |byte| *byte == b'\t')
                .map(|field| {
                    let mut tokens = tokens(field);
                    tokens.sort_unstable();
                    tokens.join(&0)
                });
            fields.collect::<Vec<_>>().join(&b'\t')
        };
        Lines::sorted(self.0.0.iter().map(normal))
            .difference(&Lines::sorted(self.1.0.iter().map(normal)))
            .is_none()
    }

    /// One line for each side, under its label.
    pub fn evidence(&self, first: &str, second: &str) -> [String; 2] {
        let width = first.len().max(second.len()) + 1;
        [(first, &self.0), (second, &self.1)]
            .map(|(label, lines)| format!("{:width$} {}", format!("{label}:"), lines.shown()))
    }

    /// Only the lines that hold this key.
    pub fn about(mut self, key: &[u8]) -> Self {
        let at_start = self.mentions(key, true);
        [&mut self.0, &mut self.1]
            .into_iter()
            .for_each(|lines| lines.0.retain(|line| holds(line, key, at_start)));
        self
    }

    /// Whether a differing line starts with this text, or else holds it.
    pub fn mentions(&self, key: &[u8], at_start: bool) -> bool {
        [&self.0, &self.1].iter().any(|lines| {
            lines
                .0
                .iter()
                .take(100)
                .any(|line| holds(line, key, at_start))
        })
    }
}

fn holds(line: &[u8], key: &[u8], at_start: bool) -> bool {
    let is_whole_word = |rest: &[u8]| {
        rest.first()
            .is_none_or(|next| !next.is_ascii_alphanumeric())
    };
    if at_start {
        line.strip_prefix(key).is_some_and(is_whole_word)
    } else {
        line.contains_str(key)
    }
}
