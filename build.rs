//! The bridge's Java source is embedded in the binary, so a change to that folder is a change to
//! the crate. Nothing here needs Java.

fn main() {
    println!("cargo::rerun-if-changed=src/runtime/jvm/bridge");
}
