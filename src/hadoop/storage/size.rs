//! Files whose size is not the length of their content, as under `/proc` and `/sys`.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::InputFile;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::base::units;

impl InputFile {
    /// Fails if the file has content though its size is 0. `handle` is the open file.
    pub fn check_really_empty(&self, handle: &File) -> Result<()> {
        if self.size == 0 && handle.read_at(&mut [0], 0).at("read", &self.path)? > 0 {
            return Err(self.wrong_size(handle));
        }
        Ok(())
    }

    /// The error for content that does not end where the listed size says.
    pub fn wrong_size(&self, handle: &File) -> Error {
        if !handle.metadata().is_ok_and(|now| now.len() == self.size) {
            return self.changed();
        }
        let path = show_path(&self.path);
        let message = match self.size {
            0 => format!("{path} has content, but its size is 0"),
            size => format!(
                "{path} has less content than its size of {} bytes",
                units::grouped(size)
            ),
        };
        Error::new(Cause::BadInput, message)
            .advise("splits need a true size, so save the content in an ordinary file first: cat FILE > copy")
    }
}
