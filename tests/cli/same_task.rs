//! Every verb runs the same task, so what fails under one fails under all.
