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
    private static final int FIRST_SLOTS = 1 << 12;

    /** Every new record must start within this many bytes. */
    static final int NEW_BYTES = 4 << 10;
    /** No more may have been kept when new records come. */
    static final int MAX_KEPT_BYTES = START_MASK - 2 * NEW_BYTES;

    /** Two longs are read at once. The mask at an index keeps that many bytes of them. */
    private static final int PAIR = 2 * Long.BYTES;
    private static final long[] FIRST_MASKS = masks(0);
    private static final long[] SECOND_MASKS = masks(Long.BYTES);

    /** Never more than half full. Its length is a power of two. */
    private int[] slots = new int[FIRST_SLOTS];
    private int used;
    /** The hashes of the new records' keys. */
    private final long[] hashes = new long[NEW_BYTES / Layout.NUMBERS];
    /** Takes what is read only to fill the cache, so that the compiler keeps those reads. */
    private int touched;
    private final Layout added = new Layout();
    private final Layout known = new Layout();

    private static long[] masks(int skipped) {
        long[] masks = new long[PAIR + 1];
        for (int length = 0; length <= PAIR; length++) {
            int bytes = Math.max(length - skipped, 0);
            masks[length] = bytes >= Long.BYTES ? -1 : (1L << Byte.SIZE * bytes) - 1;
        }
        return masks;
    }

    /** Counts each of the new records on an equal one in {@code kept}, or else appends it there. */
    void absorb(OutputBytes fresh, OutputBytes kept) {
        int count = 0;
        for (int start = 0; start < fresh.length; start = added.end) {
            added.locate(fresh, start);
            hashes[count++] = hash(fresh.numbers, added);
        }
        if (2 * (used + count) > slots.length) {
            grow(kept);
        }
        fillCache(count, kept);
        int start = 0;
        for (int number = 0; number < count; number++) {
            absorbOne(fresh, start, hashes[number], kept);
            start = added.end;
        }
        fresh.length = 0;
    }

    /** Most look-ups miss the processor's cache. In a loop without branches, those waits overlap. */
    private void fillCache(int count, OutputBytes kept) {
        int sum = 0;
        for (int number = 0; number < count; number++) {
            sum += kept.bytes[slots[home(hashes[number])] & START_MASK];
        }
        touched += sum;
    }

    private void absorbOne(OutputBytes fresh, int start, long hash, OutputBytes kept) {
        added.locate(fresh, start);
        int mark = (int) hash & ~START_MASK;
        int index = home(hash);
        int slot = slots[index];
        while (slot != 0 && ((slot & ~START_MASK) != mark || !isSameKey(fresh, kept, slot))) {
            index = index + 1 & slots.length - 1;
            slot = slots[index];
        }
        if (slot == 0) {
            used++;
        } else if (countRepeat(fresh, kept)) {
            return;
        }
        slots[index] = mark | kept.length + 1;
        kept.write(fresh.bytes, start, added.end - start);
    }

    void clear() {
        if (used > 0) {
            Arrays.fill(slots, 0);
            used = 0;
        }
    }

    private int home(long hash) {
        return (int) (hash >>> Integer.SIZE) & slots.length - 1;
    }

    /** The partition, which follows the key, counts as a part of it here. */
    private boolean isSameKey(OutputBytes fresh, OutputBytes kept, int slot) {
        known.locate(kept, (slot & START_MASK) - 1);
        int length = added.keyLength() + Layout.REPEATS_OFFSET;
        return known.keyLength() == added.keyLength()
                && areEqual(kept.numbers, known.key, fresh.numbers, added.key, length);
    }

    /** Counts the added record on the known one, if their values agree too. */
    private boolean countRepeat(OutputBytes fresh, OutputBytes kept) {
        int length = added.end - added.value();
        int repeats = known.repeats(kept);
        if (known.end - known.value() != length
                || !areEqual(kept.numbers, known.value(), fresh.numbers, added.value(), length)
                || repeats == Integer.MAX_VALUE) {
            return false;
        }
        kept.numbers.putInt(known.keyEnd + Layout.REPEATS_OFFSET, repeats + 1);
        return true;
    }

    private void grow(OutputBytes kept) {
        int[] old = slots;
        slots = new int[4 * old.length];
        for (int slot : old) {
            if (slot != 0) {
                known.locate(kept, (slot & START_MASK) - 1);
                int index = home(hash(kept.numbers, known));
                while (slots[index] != 0) {
                    index = index + 1 & slots.length - 1;
                }
                slots[index] = slot;
            }
        }
    }

    private static long hash(ByteBuffer bytes, Layout record) {
        long hash = 0;
        int at = record.key;
        do {
            int length = Math.min(record.keyEnd - at, PAIR);
            hash = mix(hash ^ bytes.getLong(at) & FIRST_MASKS[length]);
            hash = mix(hash ^ bytes.getLong(at + Long.BYTES) & SECOND_MASKS[length]);
            at += PAIR;
        } while (at < record.keyEnd);
        return hash;
    }

    private static long mix(long bits) {
        long product = bits * MULTIPLIER;
        return product ^ product >>> Integer.SIZE;
    }

    /** For short keys this is quicker than Arrays.equals, which branches on their length. */
    private static boolean areEqual(ByteBuffer a, int aStart, ByteBuffer b, int bStart, int length) {
        long difference = 0;
        int done = 0;
        do {
            int left = Math.min(length - done, PAIR);
            difference |= (a.getLong(aStart + done) ^ b.getLong(bStart + done)) & FIRST_MASKS[left];
            done += Long.BYTES;
            difference |= (a.getLong(aStart + done) ^ b.getLong(bStart + done)) & SECOND_MASKS[left];
            done += Long.BYTES;
        } while (done < length);
        return difference == 0;
    }
}
