//! Pairs as many rows of numbers as possible: a maximum matching in a bipartite graph.
//!
//! Being equal within a tolerance is not transitive, so the first partner that a row finds may be
//! the only one that fits another row. A row without a partner therefore looks for an *augmenting
//! path*: it takes a partner from a second row, which takes one from a third, until the last finds
//! one that is free. When no such path is left, no pairing is larger.
//!
//! The graph is never built, since it may have a quadratic number of edges. A k-d tree finds a
//! row's neighbours instead, and each round visits a neighbour only once.

use std::ops::Range;

use super::input::PerSide;
use super::tolerance::Closeness;

/// The numbers of some lines, one row after another.
#[derive(Clone, Copy)]
pub struct NumberRows<'a, N> {
    pub values: &'a [N],
    pub width: usize,
}

impl<'a, N: Copy> NumberRows<'a, N> {
    fn len(self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// Whether each row is equal to the other side's row in the same place, as is usual.
    fn fit_in_order(self, other: Self, closeness: impl Closeness<N>) -> bool {
        self.len() == other.len() && closeness.accepts_all(self.values, other.values)
    }

    fn row(self, index: usize) -> &'a [N] {
        &self.values[index * self.width..][..self.width]
    }
}

/// A k-d tree in an array. The root of any range of nodes is its middle. In the root's column, the
/// nodes before it are no higher, and those after it are no lower.
struct RowTree<'a, N, C> {
    rows: NumberRows<'a, N>,
    closeness: C,
    row_of_node: Vec<usize>,
    column_of_node: Vec<usize>,
}

/// The nodes of a tree that a search may still take.
struct NodesLeft {
    is_taken: Vec<bool>,
    /// For each node, how many have been taken among it and those below it.
    taken_below: Vec<usize>,
}

impl NodesLeft {
    fn all(count: usize) -> Self {
        Self {
            is_taken: vec![false; count],
            taken_below: vec![0; count],
        }
    }
}

impl<'a, N: Copy, C: Closeness<N>> RowTree<'a, N, C> {
    fn new(rows: NumberRows<'a, N>, closeness: C) -> Self {
        let mut tree = Self {
            rows,
            closeness,
            row_of_node: (0..rows.len()).collect(),
            column_of_node: vec![0; rows.len()],
        };
        tree.arrange(0..rows.len());
        tree
    }

    /// Splits a range of nodes by the column in which they differ most.
    fn arrange(&mut self, nodes: Range<usize>) {
        if nodes.len() <= 1 {
            return;
        }
        let rows = self.rows;
        let members = &mut self.row_of_node[nodes.clone()];
        let spread = |column: &usize| {
            let ranks = members
                .iter()
                .map(|row| C::rank_of(rows.row(*row)[*column]));
            ranks.clone().max().unwrap_or(0) - ranks.min().unwrap_or(0)
        };
        let column = (0..rows.width).max_by_key(spread).unwrap_or(0);
        members
            .select_nth_unstable_by_key(nodes.len() / 2, |row| C::rank_of(rows.row(*row)[column]));
        let root = nodes.start + nodes.len() / 2;
        self.column_of_node[root] = column;
        self.arrange(nodes.start..root);
        self.arrange(root + 1..nodes.end);
    }

    /// Finds a row that is equal to `wanted`, and takes it out of `left`.
    fn take(&self, wanted: &[N], left: &mut NodesLeft) -> Option<usize> {
        self.take_among(0..self.row_of_node.len(), wanted, left)
    }

    fn take_among(&self, nodes: Range<usize>, wanted: &[N], left: &mut NodesLeft) -> Option<usize> {
        let root = nodes.start + nodes.len() / 2;
        if nodes.is_empty() || left.taken_below[root] == nodes.len() {
            return None;
        }
        let column = self.column_of_node[root];
        let row = self.rows.row(self.row_of_node[root]);
        let order = C::rank_of(wanted[column]).cmp(&C::rank_of(row[column]));
        let is_near = self.closeness.accepts(wanted[column], row[column]);

        let mut found = None;
        if is_near || order.is_le() {
            found = self.take_among(nodes.start..root, wanted, left);
        }
        if found.is_none() && !left.is_taken[root] && self.closeness.accepts_all(wanted, row) {
            left.is_taken[root] = true;
            found = Some(self.row_of_node[root]);
        }
        if found.is_none() && (is_near || order.is_ge()) {
            found = self.take_among(root + 1..nodes.end, wanted, left);
        }
        if found.is_some() {
            left.taken_below[root] += 1;
        }
        found
    }
}

/// A pairing that grows.
struct RowMatching<'a, N, C> {
    first: NumberRows<'a, N>,
    second: RowTree<'a, N, C>,
    /// For each row of the second side, its partner on the first.
    partners: Vec<Option<usize>>,
    /// The rows of the second side that have no partner.
    free: NodesLeft,
}

/// A step of an augmenting path: a row of the first side, and the partner that it gives up.
struct PathStep {
    row: usize,
    old_partner: Option<usize>,
}

impl<N: Copy, C: Closeness<N>> RowMatching<'_, N, C> {
    /// Searches depth first for an augmenting path from `start`, and applies it.
    fn augment(&mut self, start: usize, unvisited: &mut NodesLeft) -> bool {
        let mut path = vec![PathStep {
            row: start,
            old_partner: None,
        }];
        while let Some(step) = path.last() {
            let wanted = self.first.row(step.row);
            if let Some(free) = self.second.take(wanted, &mut self.free) {
                self.pass_partners_back(&path, free);
                return true;
            }
            let neighbour = self.second.take(wanted, unvisited);
            match neighbour.and_then(|neighbour| self.partners[neighbour]) {
                Some(row) => path.push(PathStep {
                    row,
                    old_partner: neighbour,
                }),
                None => path.truncate(path.len() - 1),
            }
        }
        false
    }

    /// The last row of a path gets the free partner, and each other row that of the row after it.
    fn pass_partners_back(&mut self, path: &[PathStep], free: usize) {
        let mut offered = Some(free);
        for step in path.iter().rev() {
            if let Some(partner) = offered {
                self.partners[partner] = Some(step.row);
            }
            offered = step.old_partner;
        }
    }
}

/// Says for each row of each side whether it has a partner.
pub fn find_partners<N: Copy, C: Closeness<N>>(
    first: NumberRows<N>,
    second: NumberRows<N>,
    closeness: C,
) -> PerSide<Vec<bool>> {
    if first.fit_in_order(second, closeness) {
        return PerSide {
            first: vec![true; first.len()],
            second: vec![true; second.len()],
        };
    }
    let mut matching = RowMatching {
        first,
        second: RowTree::new(second, closeness),
        partners: vec![None; second.len()],
        free: NodesLeft::all(second.len()),
    };
    let mut first_is_paired = vec![false; first.len()];
    let mut has_grown = true;
    while has_grown {
        has_grown = false;
        let mut unvisited = NodesLeft::all(second.len());
        for (row, is_paired) in first_is_paired.iter_mut().enumerate() {
            if !*is_paired && matching.augment(row, &mut unvisited) {
                *is_paired = true;
                has_grown = true;
            }
        }
    }
    PerSide {
        first: first_is_paired,
        second: matching.partners.iter().map(Option::is_some).collect(),
    }
}
