mod browser;
mod operating;
mod own_workflow;
mod reviews;
mod signing_in;

/// Text that sets `window.planted`, which `Browser::inspect` looks for, if a page ever takes it as markup.
const SCRIPT: &str = "<script>planted=1</script><img src=x onerror=planted=1>";
