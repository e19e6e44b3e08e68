//! The byte that starts a value and names its type.

pub const BYTES: u8 = 0;
pub const BYTE: u8 = 1;
pub const BOOLEAN: u8 = 2;
pub const INT: u8 = 3;
pub const LONG: u8 = 4;
pub const FLOAT: u8 = 5;
pub const DOUBLE: u8 = 6;
pub const STRING: u8 = 7;
pub const VECTOR: u8 = 8;
pub const LIST: u8 = 9;
pub const MAP: u8 = 10;
/// Applications may use the codes from this one to the next, for bytes of their own.
pub const MIN_CUSTOM: u8 = 50;
pub const MAX_CUSTOM: u8 = 200;
/// Hadoop itself uses the first of them for any other Writable.
pub const WRITABLE: u8 = MIN_CUSTOM;
pub const END_OF_LIST: u8 = 255;
