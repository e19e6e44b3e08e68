//! Compares a layer with a plain model.
