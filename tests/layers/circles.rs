//! Finds files that use themselves through others.

use std::collections::{BTreeSet, VecDeque};

use crate::resolve::Uses;

/// A short circle for each tangle of files, written as `a.rs -> b.rs -> a.rs`.
pub fn circles(uses: &Uses) -> Vec<String> {
    let mut reported = BTreeSet::new();
    let mut circles = Vec::new();
    for file in uses.keys() {
        if !reported.contains(file.as_str())
            && let Some(circle) = shortest_circle(uses, file)
        {
            circles.push(circle.join(" -> "));
            reported.extend(circle);
        }
    }
    circles
}

/// Searches breadth first for a way from `start` back to itself.
fn shortest_circle<'a>(uses: &'a Uses, start: &'a str) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut ways = VecDeque::from([vec![start]]);
    while let Some(way) = ways.pop_front() {
        for next in &uses[way[way.len() - 1]] {
            let mut longer = way.clone();
            longer.push(next);
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                ways.push_back(longer);
            }
        }
    }
    None
}
