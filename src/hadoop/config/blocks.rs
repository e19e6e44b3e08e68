//! The block size of a new file in HDFS, and the two rules that HDFS has for it.

use super::keys;
use super::settings::Config;
use crate::base::error::{Cause, Error, Result};
use crate::base::units::parse_size;

pub const MIN_BLOCK_SIZE: u64 = 1 << 20;
pub const BYTES_PER_CHECKSUM: u64 = 512;

/// The block size that these settings give a new file, if they name one.
pub fn new_block_size(config: &Config) -> Result<Option<u64>> {
    let Some(size) = size_setting(config, keys::DFS_BLOCK_SIZE)? else {
        return Ok(None);
    };
    let min_name = keys::MIN_BLOCK_SIZE;
    let min = size_setting(config, min_name)?.unwrap_or(MIN_BLOCK_SIZE);
    if size < min {
        let message = format!(
            "Specified block size is less than configured minimum value ({min_name}): {size} < {min}"
        );
        return Err(Error::new(Cause::BadSetting, message).advise(format!(
            "to allow smaller blocks, set {min_name} in etc/hadoop/hdfs-site.xml, or add \
             -D {min_name}={BYTES_PER_CHECKSUM}"
        )));
    }
    let unit_name = keys::BYTES_PER_CHECKSUM;
    let unit = size_setting(config, unit_name)?.unwrap_or(BYTES_PER_CHECKSUM);
    if !size.is_multiple_of(unit) {
        let message =
            format!("Invalid values: {unit_name} (={unit}) must divide block size (={size}).");
        let step = format!("take a multiple, such as {}", size.next_multiple_of(unit));
        return Err(Error::usage(message).advise(step));
    }
    Ok(Some(size))
}

fn size_setting(config: &Config, name: &str) -> Result<Option<u64>> {
    let Some(text) = config.get(name)? else {
        return Ok(None);
    };
    match parse_size(text.trim()) {
        Ok(0) if name != keys::MIN_BLOCK_SIZE => Err(config.wrong(name, "must be at least 1")),
        Ok(size) => Ok(Some(size)),
        Err(_) => Err(config.wrong(name, "is not a size")),
    }
}
