//! A bar chart that stays short however many things it compares.

use std::cmp::Reverse;

use crate::base::units::grouped;

pub const MAX_BARS: usize = 10;

/// One labelled number.
#[derive(Default)]
pub struct Bar {
    pub label: String,
    pub value: u64,
    /// The style sheet's class for its colour.
    pub colour: String,
    /// What became of a task that did not finish, such as `failed`.
    pub ending: &'static str,
    /// Whether the true value may be higher, because the counting was cut short.
    pub is_partial: bool,
    /// Whether it is shown even if it is not among the largest.
    pub is_pinned: bool,
    /// A line under the bar.
    pub detail: String,
}

impl Bar {
    pub fn new(label: impl Into<String>, value: u64, colour: &str) -> Self {
        Self {
            label: label.into(),
            value,
            colour: colour.to_owned(),
            ..Self::default()
        }
    }
}

/// Some bars to one scale.
pub struct Chart {
    pub title: &'static str,
    pub notes: Vec<String>,
    pub bars: Vec<Bar>,
    /// Writes a value with its unit.
    show: fn(u64) -> String,
}

impl Chart {
    /// Of many bars, the chart keeps the largest and the pinned ones.
    pub fn new(title: &'static str, bars: Vec<Bar>, show: fn(u64) -> String) -> Self {
        let mut chart = Self {
            title,
            notes: Vec::new(),
            bars,
            show,
        };
        if chart.bars.len() > MAX_BARS {
            chart.keep_largest();
        }
        chart
    }

    fn keep_largest(&mut self) {
        let mut bars = std::mem::take(&mut self.bars);
        bars.sort_by_key(|bar| Reverse(bar.value));
        let all = grouped(bars.len() as u64);
        let median = (self.show)(bars[bars.len() / 2].value);
        let least = (self.show)(bars[bars.len() - 1].value);
        for (rank, bar) in bars.into_iter().enumerate() {
            if rank < MAX_BARS || bar.is_pinned {
                self.bars.push(bar);
            }
        }
        let others = match self.bars.len() - MAX_BARS {
            0 => String::new(),
            pinned => format!(", and {pinned} more of note"),
        };
        self.notes.push(format!(
            "The largest {MAX_BARS} of {all}{others}; median {median}, least {least}."
        ));
    }

    pub fn shown(&self, bar: &Bar) -> String {
        match (bar.is_partial, bar.value) {
            (true, 0) => "not known".to_owned(),
            (true, value) => format!("≥ {}", (self.show)(value)),
            (false, value) => (self.show)(value),
        }
    }

    /// A bar's length, as a percentage of the longest.
    pub fn percent(&self, bar: &Bar) -> f64 {
        let max = self.bars.iter().map(|bar| bar.value).max().unwrap_or(0);
        100.0 * bar.value as f64 / max.max(1) as f64
    }
}
