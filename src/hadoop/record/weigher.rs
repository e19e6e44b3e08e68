//! Lets a mapper that merges equal records say how many there were.

/// Takes the measure of a map's keys, for the report of the heaviest ones.
///
/// The shuffle does this by itself for the records that reach it. But a fold or a JVM has merged
/// many records by then, and so must report them as they are emitted.
pub trait Weigher {
    /// About one record in so many is weighed. It is 1 in a small job.
    fn interval(&self) -> u64;

    /// Which of the next `count` records are to be weighed.
    fn pick(&mut self, count: usize) -> Vec<usize>;

    /// Weighs a record that was picked.
    fn add_picked(&mut self, key: &[u8], value: &[u8]);

    /// Adds a group that the job's own runtime has weighed.
    fn add_group(&mut self, group: &WeighedGroup);

    /// Says that some records are in no group that was added.
    fn mark_as_estimate(&mut self);
}

/// What some records amount to.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub records: u64,
    /// Their size, as the counter "Map output bytes" has it.
    pub bytes: u64,
    /// How many of them were looked at. The others are inferred.
    pub samples: u64,
}

/// Records that go to one reducer as one group.
pub struct WeighedGroup<'a> {
    /// Bytes that are the same whenever this group is meant.
    pub identity: &'a [u8],
    pub partition: usize,
    /// The texts of two of its keys, which differ if the group has several.
    pub texts: [&'a [u8]; 2],
    pub weight: Weight,
}
