//! The payload of [`Kind::Object`](super::Kind::Object): any bytes, then a text, and then the
//! length of that text as a little-endian `u32`.

/// The text that stands for the object.
pub fn text(payload: &[u8]) -> &[u8] {
    let text_end = payload.len().saturating_sub(size_of::<u32>());
    &payload[before_text(payload).len()..text_end]
}

/// The bytes before the text, which only the job's own runtime understands.
pub fn before_text(payload: &[u8]) -> &[u8] {
    let Some((rest, length)) = payload.split_last_chunk() else {
        return &[];
    };
    let length = u32::from_le_bytes(*length) as usize;
    &rest[..rest.len().saturating_sub(length)]
}
