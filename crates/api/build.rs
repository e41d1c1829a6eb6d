//! The compiler watches the console's files, but would not notice a new one.

fn main() {
    println!("cargo::rerun-if-changed=console");
}
