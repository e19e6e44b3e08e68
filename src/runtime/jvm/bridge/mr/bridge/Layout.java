package mr.bridge;

/**
 * Where the fields of one record lie in a buffer. This is the form of mr's own batches.
 *
 * <pre>
 * | key's length | length of the rest | key | partition, 4 bytes | repeats, 4 bytes | value |
 * </pre>
 *
 * <p>The lengths take a byte each. If either is 255 or more, a byte 255 and two lengths of four
 * bytes stand in their place. "Repeats" says how often the same key was emitted with this value.
 */
final class Layout {
    static final int LONG_MARK = 255;
    static final int SHORT_HEADER = 2;
    static final int LONG_HEADER = 9;
    /** The bytes between the key and the value, and where the repeats lie among them. */
    static final int NUMBERS = 8;
    static final int REPEATS_OFFSET = 4;

    int key;
    int keyEnd;
    int end;

    /** Whether keys and values end with {@link Labels}. */
    private final boolean isLabelled;

    Layout(boolean isLabelled) {
        this.isLabelled = isLabelled;
    }

    /** Reads the header at {@code start}. */
    void locate(OutputBytes buffer, int start) {
        int keyLength = buffer.bytes[start] & 0xff;
        int restLength = buffer.bytes[start + 1] & 0xff;
        key = start + SHORT_HEADER;
        if (keyLength == LONG_MARK) {
            keyLength = buffer.getInt(start + 1);
            restLength = buffer.getInt(start + 1 + Integer.BYTES);
            key = start + LONG_HEADER;
        }
        keyEnd = key + keyLength;
        end = keyEnd + restLength;
    }

    /** Writes the header of the buffer's last record, for which a short one was left free. */
    static void writeHeader(OutputBytes buffer, int start, int keyLength) {
        int restLength = buffer.length - start - SHORT_HEADER - keyLength;
        if (keyLength < LONG_MARK && restLength < LONG_MARK) {
            buffer.bytes[start] = (byte) keyLength;
            buffer.bytes[start + 1] = (byte) restLength;
            return;
        }
        buffer.reserve(LONG_HEADER - SHORT_HEADER);
        int length = keyLength + restLength;
        byte[] bytes = buffer.bytes;
        System.arraycopy(bytes, start + SHORT_HEADER, bytes, start + LONG_HEADER, length);
        buffer.bytes[start] = (byte) LONG_MARK;
        buffer.putInt(start + 1, keyLength);
        buffer.putInt(start + 1 + Integer.BYTES, restLength);
    }

    int keyLength() {
        return keyEnd - key;
    }

    /** The length of what the key's own class has written. */
    int storedKeyLength(OutputBytes buffer) {
        return isLabelled ? Labels.storedKeyLength(buffer, key, keyEnd) : keyEnd - key;
    }

    int storedValueLength(OutputBytes buffer) {
        return isLabelled ? Labels.storedValueLength(buffer, value(), end) : end - value();
    }

    int value() {
        return keyEnd + NUMBERS;
    }

    int partition(OutputBytes buffer) {
        return buffer.getInt(keyEnd);
    }

    int repeats(OutputBytes buffer) {
        return buffer.getInt(keyEnd + REPEATS_OFFSET);
    }
}
