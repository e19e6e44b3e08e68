//! What a job must say for its values to be folded.

/// An associative, commutative operation on values whose payload has a fixed length.
pub trait Fold {
    type Value: Copy + Default;

    /// Makes one value of two, such as their sum.
    fn fold(&self, a: Self::Value, b: Self::Value) -> Self::Value;

    fn decode(payload: &[u8]) -> Self::Value;

    /// Lends the value's payload to `take`, so that nothing is allocated for it.
    fn encode<T>(value: Self::Value, take: impl FnOnce(&[u8]) -> T) -> T;
}
