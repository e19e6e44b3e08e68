//! Java's regular expressions give Java's answers.
