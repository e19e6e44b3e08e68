//! `teravalidate`: checks that rows are in order.
//!
//! Each map checks the order within one file, and emits the file's first and last keys. The one
//! reducer gets those keys in the order of the files' names, and so checks the order between files.

use std::path::Path;

use crc32fast::Hasher;

use super::rows::{KEY_BYTES, ROW_BYTES, read_rows};
use crate::{Arguments, Chain, Emit, Mapper, Output, Reducer, Result, Task, Text, Values};

/// The keys under which the maps send their findings and their checksums.
const ERROR: &[u8] = b"error";
const CHECKSUM: &[u8] = b"checksum";

pub fn validate(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    Ok(read_rows(input)
        .whole_files()
        .map_with(|task| Ok(FileCheck::new(task)))
        .reduce_with(|_| Ok(BorderCheck::default()))
        .reducers(1)
        .write(Output::text(output)))
}

/// The mapper, which checks one file.
struct FileCheck {
    /// The file's name.
    name: String,
    /// The latest row.
    last: Option<[u8; ROW_BYTES]>,
    /// A hasher that has seen nothing. Cloning it is faster than making a new one.
    fresh_crc: Hasher,
    /// The sum of the rows' CRCs, which does not depend on their order.
    checksum: u128,
}

impl FileCheck {
    fn new(task: Task) -> Self {
        let name = task.input_file().and_then(Path::file_name);
        Self {
            name: name.unwrap_or_default().to_string_lossy().into_owned(),
            last: None,
            fresh_crc: Hasher::new(),
            checksum: 0,
        }
    }
}

impl Mapper<Text, Text> for FileCheck {
    type Key = Text;
    type Value = Text;

    fn map(&mut self, key: &[u8], value: &[u8], out: &mut Emit<Text, Text>) {
        match self.last.as_ref().map(|row| &row[..KEY_BYTES]) {
            None => out.emit(format!("{}:begin", self.name).as_bytes(), key),
            Some(last) if key < last => {
                let message = format!(
                    "misorder in {} between {} and {}",
                    self.name,
                    spaced_hex(last),
                    spaced_hex(key)
                );
                out.emit(ERROR, message.as_bytes());
            }
            Some(_) => {}
        }
        let row = self.last.get_or_insert([0; ROW_BYTES]);
        row[..KEY_BYTES].copy_from_slice(key);
        row[KEY_BYTES..].copy_from_slice(value);
        let mut crc = self.fresh_crc.clone();
        crc.update(row);
        self.checksum += u128::from(crc.finalize());
    }

    fn finish(&mut self, out: &mut Emit<Text, Text>) {
        if let Some(last) = self.last {
            out.emit(format!("{}:end", self.name).as_bytes(), &last[..KEY_BYTES]);
            out.emit(CHECKSUM, format!("{:x}", self.checksum).as_bytes());
        }
    }
}

/// The first or the last key of a file.
struct FileBorder {
    /// The file's name, followed by `:begin` or `:end`.
    name: String,
    key: Vec<u8>,
}

/// The reducer, which checks that each file starts after the one before it ends.
#[derive(Default)]
struct BorderCheck {
    last: Option<FileBorder>,
}

impl Reducer<Text, Text> for BorderCheck {
    type Key = Text;
    type Value = Text;

    fn reduce(&mut self, key: &[u8], values: &mut Values<Text, Text>, out: &mut Emit<Text, Text>) {
        if key == ERROR {
            while let Some(error) = values.next_value() {
                report(error, out);
            }
        } else if key == CHECKSUM {
            emit_total_checksum(values, out);
        } else {
            let border = FileBorder {
                name: String::from_utf8_lossy(key).into_owned(),
                key: values.next_value().unwrap_or_default().to_vec(),
            };
            if let Some(last) = &self.last
                && border.key < last.key
            {
                report(describe_overlap(last, &border).as_bytes(), out);
            }
            self.last = Some(border);
        }
    }
}

fn emit_total_checksum(checksums: &mut Values<Text, Text>, out: &mut Emit<Text, Text>) {
    let mut total = 0u128;
    while let Some(hex) = checksums.next_value() {
        let checksum = u128::from_str_radix(&String::from_utf8_lossy(hex), 16);
        total = total.wrapping_add(checksum.unwrap_or_default());
    }
    out.emit(CHECKSUM, format!("{total:x}").as_bytes());
}

fn report(error: &[u8], out: &mut Emit<Text, Text>) {
    out.warn(
        "rows-out-of-order",
        "the rows are not in order; the output's error lines say where",
    );
    out.emit(ERROR, error);
}

fn describe_overlap(earlier: &FileBorder, later: &FileBorder) -> String {
    format!(
        "bad key partitioning:\n  file {} key {}\n  file {} key {}",
        earlier.name,
        spaced_hex(&earlier.key),
        later.name,
        spaced_hex(&later.key)
    )
}

/// Shows a key as `4a 69 6d`.
fn spaced_hex(key: &[u8]) -> String {
    let bytes: Vec<String> = key.iter().map(|byte| format!("{byte:02x}")).collect();
    bytes.join(" ")
}
