//! Secrets stay out of everything that `mr` prints or stores.
