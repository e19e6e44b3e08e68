package mr.bridge;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Finds each key's latest record in a map's buffer, so that a record which only repeats it can be
 * counted instead of stored.
 *
 * <p>A word count emits ("the", 1) a million times. That becomes one record with a million repeats,
 * and the combiner still gets a million values.
 */
final class RepeatIndex {
    /** A slot holds a record's start plus one in its low bits, and some of its hash above them. */
    private static final int START_BITS = 25;
    private static final int START_MASK = (1 << START_BITS) - 1;
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    /** A record must start before this place in the buffer. */
    static final int MAX_BYTES = START_MASK;

    /** Never more than half full. Its length is a power of two. */
    private int[] slots = new int[1 << 10];
    private int used;
    private final Layout added = new Layout();
    private final Layout known = new Layout();

    /** Takes the buffer's last record, which starts at {@code start}, back out if it is a repeat. */
    void absorb(OutputBytes buffer, int start) {
        added.locate(buffer, start);
        long hash = hash(buffer.numbers, added);
        int mark = (int) hash & ~START_MASK;
        int mask = slots.length - 1;
        int index = (int) (hash >>> Integer.SIZE) & mask;
        for (int slot = slots[index]; slot != 0; slot = slots[index]) {
            if ((slot & ~START_MASK) == mark && isSameKey(buffer, (slot & START_MASK) - 1)) {
                if (countRepeat(buffer)) {
                    buffer.length = start;
                } else {
                    slots[index] = mark | start + 1;
                }
                return;
            }
            index = index + 1 & mask;
        }
        slots[index] = mark | start + 1;
        used++;
        if (2 * used > slots.length) {
            grow(buffer);
        }
    }

    void clear() {
        if (used > 0) {
            Arrays.fill(slots, 0);
            used = 0;
        }
    }

    private boolean isSameKey(OutputBytes buffer, int knownStart) {
        known.locate(buffer, knownStart);
        return known.keyLength() == added.keyLength() && areEqual(buffer.numbers, known.key, added.key, added.keyLength());
    }

    /** Counts the added record on the known one, if their partitions and values agree too. */
    private boolean countRepeat(OutputBytes buffer) {
        int valueLength = added.end - added.value();
        int repeats = known.repeats(buffer);
        if (known.end - known.value() != valueLength
                || known.partition(buffer) != added.partition(buffer)
                || !areEqual(buffer.numbers, known.value(), added.value(), valueLength)
                || repeats == Integer.MAX_VALUE) {
            return false;
        }
        buffer.numbers.putInt(known.keyEnd + Layout.REPEATS_OFFSET, repeats + 1);
        return true;
    }

    private void grow(OutputBytes buffer) {
        int[] old = slots;
        slots = new int[2 * old.length];
        int mask = slots.length - 1;
        for (int slot : old) {
            if (slot != 0) {
                known.locate(buffer, (slot & START_MASK) - 1);
                int index = (int) (hash(buffer.numbers, known) >>> Integer.SIZE) & mask;
                while (slots[index] != 0) {
                    index = index + 1 & mask;
                }
                slots[index] = slot;
            }
        }
    }

    private static long hash(ByteBuffer bytes, Layout record) {
        long hash = 0;
        int at = record.key;
        while (record.keyEnd - at >= Long.BYTES) {
            hash = (hash ^ bytes.getLong(at)) * MULTIPLIER;
            hash ^= hash >>> Integer.SIZE;
            at += Long.BYTES;
        }
        hash = (hash ^ firstBytes(bytes.getLong(at), record.keyEnd - at)) * MULTIPLIER;
        return (hash ^ hash >>> Integer.SIZE) * MULTIPLIER;
    }

    /** Compares eight bytes at a time, which for short keys is quicker than Arrays.equals. */
    private static boolean areEqual(ByteBuffer bytes, int first, int second, int length) {
        int done = 0;
        while (length - done >= Long.BYTES) {
            if (bytes.getLong(first + done) != bytes.getLong(second + done)) {
                return false;
            }
            done += Long.BYTES;
        }
        return firstBytes(bytes.getLong(first + done) ^ bytes.getLong(second + done), length - done) == 0;
    }

    /** Keeps fewer than eight bytes of a little-endian long. */
    private static long firstBytes(long bytes, int count) {
        return bytes & (1L << Byte.SIZE * count) - 1;
    }
}
