mod basics;
mod steering;
