//! The `tidegate` command, with the built-in pipelines.

fn main() {
    tidegate::main_with(|_| Ok(Vec::new()))
}
