//! The values that a reducer gets for one key.

use std::marker::PhantomData;

use super::datum::{Datum, Fixed};
use super::fold::DynFold;
use crate::mapreduce::shuffle::Groups;

/// The values of one group, in the order of the maps and then in the order of their emitting. They
/// are streamed, so a group may be larger than memory.
///
/// For numbers this is an iterator. Text is borrowed, and so comes through [`Self::next_value`].
pub struct Values<'a, 'g, K, V: Datum> {
    groups: &'a mut Groups<'g>,
    /// The group's one record, if a fold has made it and the reducer has not yet taken it.
    folded: Option<FoldedRecord<'a, V>>,
    key: PhantomData<K>,
}

/// A key with the result of folding all its values.
struct FoldedRecord<'a, V: Datum> {
    key: &'a [u8],
    value: V::Held,
}

impl<'a, 'g, K: Datum, V: Datum> Values<'a, 'g, K, V> {
    /// The values of the group at which `groups` stands.
    #[inline(always)]
    pub(super) fn new(groups: &'a mut Groups<'g>) -> Self {
        Self {
            groups,
            folded: None,
            key: PhantomData,
        }
    }

    /// Replaces the group's values with the one that `fold` makes of them.
    #[inline(always)]
    pub(super) fn fold_into_one(&mut self, key: &'a [u8], fold: &dyn DynFold<V>) {
        let Some(mut total) = self.next_held() else {
            return;
        };
        while let Some(value) = self.next_held() {
            total = fold.apply(total, value);
        }
        self.folded = Some(FoldedRecord { key, value: total });
    }

    #[inline(always)]
    fn next_held(&mut self) -> Option<V::Held> {
        self.next_value().map(V::hold)
    }

    /// The next value with its own key, which under `group_by` differs within a group.
    #[inline(always)]
    pub fn next_record(&mut self) -> Option<(K::Ref<'_>, V::Ref<'_>)> {
        if let Some(record) = self.folded.take() {
            return Some((K::decode(record.key), V::release(record.value)));
        }
        if !self.groups.next_value() {
            return None;
        }
        let (key, value) = self.groups.record();
        Some((K::decode(key), V::decode(value)))
    }

    /// The next value.
    #[inline(always)]
    pub fn next_value(&mut self) -> Option<V::Ref<'_>> {
        self.next_record().map(|(_, value)| value)
    }
}

impl<K: Datum, V: Fixed> Iterator for Values<'_, '_, K, V> {
    type Item = V::Held;

    #[inline(always)]
    fn next(&mut self) -> Option<V::Held> {
        self.next_held()
    }
}
