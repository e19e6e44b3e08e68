//! `teravalidate`: each map checks the order within one file, and the reducer checks the order between files.

use super::{KEY, ROW, read_rows};
use crate::{Arguments, Chain, Emit, Mapper, Output, Reducer, Result, Text, Values};

const ERROR: &[u8] = b"error";
const CHECKSUM: &[u8] = b"checksum";

fn spaced_hex(key: &[u8]) -> String {
    key.iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>()
        .join(" ")
}

struct FileCheck {
    name: String,
    last: Option<[u8; ROW]>,
    crc: crc32fast::Hasher,
    checksum: u128,
}

impl Mapper<Text, Text> for FileCheck {
    type Key = Text;
    type Value = Text;

    fn map(&mut self, key: &[u8], value: &[u8], out: &mut Emit<Text, Text>) {
        match self.last.as_ref().map(|row| &row[..KEY]) {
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
        let (row, mut crc) = (self.last.get_or_insert([0; ROW]), self.crc.clone());
        row[..KEY].copy_from_slice(key);
        row[KEY..].copy_from_slice(value);
        crc.update(row);
        self.checksum += u128::from(crc.finalize());
    }

    fn finish(&mut self, out: &mut Emit<Text, Text>) {
        if let Some(last) = self.last {
            out.emit(format!("{}:end", self.name).as_bytes(), &last[..KEY]);
            out.emit(CHECKSUM, format!("{:x}", self.checksum).as_bytes());
        }
    }
}

/// Holds the name and the key of the last file border.
#[derive(Default)]
struct BorderCheck(Option<(String, Vec<u8>)>);

fn report(error: &[u8], out: &mut Emit<Text, Text>) {
    out.warn(
        "rows-out-of-order",
        "the rows are not in order; the output's error lines say where",
    );
    out.emit(ERROR, error);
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
            let mut total = 0u128;
            while let Some(hex) = values.next_value() {
                total = total.wrapping_add(
                    u128::from_str_radix(&String::from_utf8_lossy(hex), 16).unwrap_or_default(),
                );
            }
            out.emit(CHECKSUM, format!("{total:x}").as_bytes());
        } else {
            let (name, border) = (
                String::from_utf8_lossy(key).into_owned(),
                values.next_value().unwrap_or_default(),
            );
            if let Some((last_name, last)) = self.0.as_ref().filter(|(_, last)| border < &last[..])
            {
                let [first, second] = [last, border].map(spaced_hex);
                report(
                    format!("bad key partitioning:\n  file {last_name} key {first}\n  file {name} key {second}")
                        .as_bytes(),
                    out,
                );
            }
            self.0 = Some((name, border.to_vec()));
        }
    }
}

pub fn validate(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let checked = read_rows(input).whole_files().map_with(|task| {
        let name = task
            .input_file()
            .and_then(|path| path.file_name())
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(FileCheck {
            name,
            last: None,
            crc: crc32fast::Hasher::new(),
            checksum: 0,
        })
    });
    Ok(checked
        .reduce_with(|_| Ok(BorderCheck::default()))
        .reducers(1)
        .write(Output::text(output)))
}
