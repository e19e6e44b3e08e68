//! Every verb and class keeps to the memory budget.
