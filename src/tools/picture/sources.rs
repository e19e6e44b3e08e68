//! Finds out which input has led to which output, whatever language the code is in.
//!
//! The code is run on its first input, then on its first two, and so on. What is new in a run's
//! output comes from the input that was added. If it replaces a record with the same key, as a
//! running total does, it comes from that record's inputs too.

/// A record as text.
#[derive(Clone, PartialEq)]
pub struct TextRecord {
    pub key: Vec<u8>,
    pub value: Vec<u8>,
}

impl TextRecord {
    /// A line of a part, whose key is all before the first tab.
    pub fn of_line(line: &[u8]) -> Self {
        let end = memchr::memchr(b'\t', line).unwrap_or(line.len());
        Self {
            key: line[..end].to_vec(),
            value: line.get(end + 1..).unwrap_or_default().to_vec(),
        }
    }
}

/// An output record, and where it comes from.
struct SourcedRecord {
    record: TextRecord,
    source: RecordSource,
}

/// Where an output record comes from.
#[derive(Default)]
pub struct RecordSource {
    pub inputs: Vec<usize>,
    /// Counts the records in the order in which they have first appeared.
    pub number: usize,
}

/// The output so far, with its sources.
#[derive(Default)]
pub struct Sources {
    records: Vec<SourcedRecord>,
    appeared: usize,
}

impl Sources {
    /// Takes the output of the next run. `added` is the input that only this run has had.
    pub fn advance(&mut self, added: Option<usize>, output: Vec<TextRecord>) {
        let mut earlier = std::mem::take(&mut self.records);
        let mut new = Vec::new();
        for record in output {
            match earlier.iter().position(|old| old.record == record) {
                Some(index) => self.records.push(earlier.remove(index)),
                None => new.push(record),
            }
        }
        for record in new {
            let replaced = earlier.iter().find(|old| old.record.key == record.key);
            let mut inputs = replaced.map_or(Vec::new(), |old| old.source.inputs.clone());
            inputs.extend(added);
            self.appeared += 1;
            let source = RecordSource {
                inputs,
                number: self.appeared,
            };
            self.records.push(SourcedRecord { record, source });
        }
    }

    /// The source of the next record of the real output. Each is handed out once.
    pub fn take(&mut self, record: &TextRecord) -> RecordSource {
        let position = |is_match: &dyn Fn(&TextRecord) -> bool| {
            self.records
                .iter()
                .position(|known| is_match(&known.record))
        };
        // Inputs that were not tried may have gone on to change the value.
        let found = position(&|known| known == record);
        match found.or_else(|| position(&|known| known.key == record.key)) {
            Some(index) => self.records.remove(index).source,
            None => RecordSource::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources_after(runs: &[&[&str]]) -> Sources {
        let mut sources = Sources::default();
        for (input, lines) in runs.iter().enumerate() {
            let output = lines
                .iter()
                .map(|line| TextRecord::of_line(line.as_bytes()));
            sources.advance(Some(input), output.collect());
        }
        sources
    }

    #[test]
    fn equal_records_keep_their_own_inputs() {
        let mut sources = sources_after(&[&["a\t1"], &["a\t1"], &["a\t1", "a\t1"]]);
        let record = TextRecord::of_line(b"a\t1");
        assert_eq!(sources.take(&record).inputs, [0]);
        assert_eq!(sources.take(&record).inputs, [2]);
    }

    #[test]
    fn a_running_total_comes_from_all_that_have_changed_it() {
        let mut sources = sources_after(&[&["a\t1"], &["a\t1", "b\t1"], &["a\t2", "b\t1"]]);
        assert_eq!(sources.take(&TextRecord::of_line(b"a\t2")).inputs, [0, 2]);
        assert_eq!(sources.take(&TextRecord::of_line(b"b\t1")).inputs, [1]);
    }
}
