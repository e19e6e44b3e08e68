//! Each verb takes the options that it uses, and no others.
