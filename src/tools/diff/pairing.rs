//! Gives as many sorted lines as possible a partner on the other side.
//!
//! Lines with at most one decimal need only a walk along both sides: the lowest line either fits
//! the other side's lowest, or fits none. With more decimals, partners may sort far apart:
//!
//! ```text
//! first    0.30000000000000004 5.0        second    0.3 5.0
//!          0.3 7.0                                  0.30000000000000004 7.0
//! ```
//!
//! But no pair can bridge a gap in the sorted column that is wider than the tolerance. The lines
//! between two such gaps are a *cluster*, which `matching` solves in memory. A cluster that is too
//! large for that is sorted by another column, whose gaps cut it further.

use super::input::{PerSide, Side};
use super::matching::{NumberRows, find_partners};
use super::sorting::{SideCursor, SortedLine, single_share};
use super::summary::push_unpaired;
use super::tolerance::{Closeness, Tolerance, rank};
use crate::base::error::{Cause, Error, Result};
use crate::base::text::quote;
use crate::mapreduce::shuffle::{Collector, Shuffle, SortedRuns};

/// What a line in a cluster costs beside its text and its decimals, with the search for partners.
const BYTES_PER_LINE: usize = 96;

/// Both sides of some sorted lines.
type Cursors<'a> = PerSide<SideCursor<'a>>;

/// One side's lines of a cluster.
#[derive(Default)]
struct ClusterLines {
    texts: Vec<u8>,
    /// Where each line ends in `texts`.
    ends: Vec<usize>,
    decimals: Vec<f64>,
}

impl ClusterLines {
    fn clear(&mut self) {
        self.texts.clear();
        self.ends.clear();
        self.decimals.clear();
    }

    fn push(&mut self, line: &SortedLine) {
        self.texts.extend_from_slice(&line.text);
        self.ends.push(self.texts.len());
        self.decimals.extend_from_slice(&line.decimals);
    }

    fn text(&self, index: usize) -> &[u8] {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.texts[start..self.ends[index]]
    }

    fn rows(&self, width: usize) -> NumberRows<'_, f64> {
        let values = &self.decimals;
        NumberRows { values, width }
    }
}

/// Follows a cluster through the sorted lines, and notices its end.
struct ClusterEdge {
    shape: u128,
    /// How many decimals each line has.
    width: usize,
    /// The column by which the lines are sorted, and its highest decimal so far.
    column: usize,
    highest: f64,
}

impl ClusterEdge {
    /// The side whose current line is the cluster's next.
    fn next_side(&mut self, cursors: &Cursors, tolerance: Tolerance) -> Option<Side> {
        let side = cursors.lowest(self.column)?;
        let line = &cursors[side].line;
        if line.shape != self.shape || !tolerance.accepts(self.highest, line.decimals[self.column])
        {
            return None;
        }
        self.highest = line.decimals[self.column];
        Some(side)
    }
}

/// The extremes of a column's decimals.
#[derive(Clone, Copy)]
struct ColumnSpread {
    lowest: f64,
    highest: f64,
}

/// Widens each column's spread to take in a line.
fn widen(spreads: &mut Vec<ColumnSpread>, decimals: &[f64]) {
    for (column, &decimal) in decimals.iter().enumerate() {
        match spreads.get_mut(column) {
            Some(spread) if rank(decimal) < rank(spread.lowest) => spread.lowest = decimal,
            Some(spread) if rank(decimal) > rank(spread.highest) => spread.highest = decimal,
            Some(_) => {}
            None => spreads.push(ColumnSpread {
                lowest: decimal,
                highest: decimal,
            }),
        }
    }
}

/// One worker's means for pairing off lines.
pub struct Pairer<'a> {
    tolerance: Tolerance,
    /// Takes the lines that have no partner.
    pub unpaired: Collector<'a>,
    cluster: PerSide<ClusterLines>,
}

impl<'a> Pairer<'a> {
    pub fn new(tolerance: Tolerance, by_key: &'a Shuffle) -> Self {
        Self {
            tolerance,
            unpaired: Collector::new(by_key),
            cluster: PerSide::default(),
        }
    }

    /// Pairs off lines that are sorted by their first decimal.
    pub fn pair_all(&mut self, cursors: Cursors) -> Result<()> {
        self.pair_sorted(cursors, &[0])
    }

    /// The lines have been sorted by each of `columns` in turn, and are in the order of the last.
    fn pair_sorted(&mut self, mut cursors: Cursors, columns: &[usize]) -> Result<()> {
        let column = columns[columns.len() - 1];
        while let Some(side) = cursors.lowest(column) {
            let line = &cursors[side].line;
            if line.decimals.len() <= 1 {
                self.step(&mut cursors, side, column)?;
                continue;
            }
            let mut edge = ClusterEdge {
                shape: line.shape,
                width: line.decimals.len(),
                column,
                highest: line.decimals[column],
            };
            if self.load_cluster(&mut cursors, &mut edge) {
                self.match_cluster(edge.width)?;
            } else {
                self.pair_large_cluster(&mut cursors, &mut edge, columns)?;
            }
        }
        cursors.finish()
    }

    /// One step of the walk: pairs the two current lines, or gives up on the lower one.
    fn step(&mut self, cursors: &mut Cursors, lowest: Side, column: usize) -> Result<()> {
        let first = &cursors.first.line;
        let second = &cursors.second.line;
        if cursors.first.has_line && cursors.second.has_line && first.shape == second.shape {
            if self
                .tolerance
                .accepts_all(&first.decimals, &second.decimals)
            {
                cursors.first.advance();
                cursors.second.advance();
                return Ok(());
            }
            // Only another column keeps them apart, so a partner might still come.
            if self
                .tolerance
                .accepts(first.decimals[column], second.decimals[column])
            {
                return Err(too_dense(&first.text));
            }
        }
        push_unpaired(&mut self.unpaired, lowest, &cursors[lowest].line.text)?;
        cursors[lowest].advance();
        Ok(())
    }

    /// Reads a cluster into memory. Returns false if only its start fits.
    fn load_cluster(&mut self, cursors: &mut Cursors, edge: &mut ClusterEdge) -> bool {
        self.cluster.first.clear();
        self.cluster.second.clear();
        let mut bytes = 0;
        while let Some(side) = edge.next_side(cursors, self.tolerance) {
            let lines = self.cluster.first.ends.len() + self.cluster.second.ends.len();
            if bytes > self.unpaired.shuffle().room && lines > 1 {
                return false;
            }
            let line = &cursors[side].line;
            bytes += BYTES_PER_LINE + line.text.len() + size_of_val(&line.decimals[..]);
            self.cluster[side].push(line);
            cursors[side].advance();
        }
        true
    }

    fn match_cluster(&mut self, width: usize) -> Result<()> {
        let first = self.cluster.first.rows(width);
        let second = self.cluster.second.rows(width);
        let is_paired = find_partners(first, second, self.tolerance);
        for side in Side::BOTH {
            for (index, is_paired) in is_paired[side].iter().enumerate() {
                if !is_paired {
                    push_unpaired(&mut self.unpaired, side, self.cluster[side].text(index))?;
                }
            }
        }
        Ok(())
    }

    /// Sorts a cluster that does not fit in memory by a column that can tell its lines apart.
    fn pair_large_cluster(
        &mut self,
        cursors: &mut Cursors,
        edge: &mut ClusterEdge,
        columns: &[usize],
    ) -> Result<()> {
        let shuffle = single_share(self.unpaired.shuffle());
        let mut collector = Collector::new(&shuffle);
        let spreads = self.set_aside(cursors, edge, &mut collector)?;
        let cluster = collector.into_sorted()?;

        let mut telling = Vec::new();
        for (column, spread) in spreads.iter().enumerate() {
            if !self.tolerance.accepts(spread.lowest, spread.highest) {
                telling.push(column);
            }
        }
        let untried = telling.iter().find(|column| !columns.contains(column));
        let column = *untried.or(telling.first()).unwrap_or(&edge.column);
        let sorted = sort_again(cluster, column)?;
        let mut cursors = SideCursor::both(&sorted, 0)?;
        if telling.len() > 1 && untried.is_some() {
            return self.pair_sorted(cursors, &[columns, &[column]].concat());
        }
        while let Some(side) = cursors.lowest(column) {
            self.step(&mut cursors, side, column)?;
        }
        cursors.finish()
    }

    /// Moves the start of a cluster from memory, and its rest from the cursors, to `collector`.
    fn set_aside(
        &mut self,
        cursors: &mut Cursors,
        edge: &mut ClusterEdge,
        collector: &mut Collector,
    ) -> Result<Vec<ColumnSpread>> {
        let mut spreads = Vec::new();
        let mut line = SortedLine::default();
        for side in Side::BOTH {
            let loaded = std::mem::take(&mut self.cluster[side]);
            for (index, decimals) in loaded.decimals.chunks(edge.width).enumerate() {
                widen(&mut spreads, decimals);
                line.set(edge.shape, loaded.text(index), decimals);
                line.push_to(collector, side, edge.column)?;
            }
        }
        while let Some(side) = edge.next_side(cursors, self.tolerance) {
            widen(&mut spreads, &cursors[side].line.decimals);
            cursors[side].line.push_to(collector, side, edge.column)?;
            cursors[side].advance();
        }
        Ok(spreads)
    }
}

fn sort_again(lines: SortedRuns<'_>, column: usize) -> Result<SortedRuns<'_>> {
    let mut collector = Collector::new(lines.shuffle);
    let mut cursors = SideCursor::both(&lines, 0)?;
    for side in Side::BOTH {
        while cursors[side].has_line {
            cursors[side].line.push_to(&mut collector, side, column)?;
            cursors[side].advance();
        }
    }
    cursors.finish()?;
    collector.into_sorted()
}

fn too_dense(line: &[u8]) -> Error {
    let message = format!(
        "too many lines like {} are nearly equal to be paired within the memory budget",
        quote(line)
    );
    Error::new(Cause::Limit, message).advise("raise --memory, or lower --tolerance")
}
