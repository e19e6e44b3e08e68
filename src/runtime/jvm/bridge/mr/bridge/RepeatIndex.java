package mr.bridge;

import java.util.Arrays;

/**
 * Finds each key's latest record in a map's buffer, so that a record which only repeats it can be
 * counted instead of stored.
 *
 * <p>A word count emits ("the", 1) a million times. That becomes one record with a million repeats,
 * and the combiner still gets a million values.
 */
final class RepeatIndex {
    private static final int START_BITS = 25;
    private static final int START_MASK = (1 << START_BITS) - 1;
    private static final long ONE_REPEAT = 1L << Integer.SIZE;
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    /** Every new record must start within this many bytes. */
    static final int NEW_BYTES = 4 << 10;
    /** No more may have been kept when new records come. */
    static final int MAX_KEPT_BYTES = START_MASK - 2 * NEW_BYTES;

    /**
     * From its lowest bit, a slot holds a record's start plus one, a few bits of its key's hash,
     * and in the upper half its repeats. At most half the slots are used, and their number is a
     * power of two. Until it is settled, a kept record says 1 for its repeats, as a new one does.
     */
    private long[] slots = new long[1 << 12];
    private int used;
    /** Where each new record starts, and the hash of its key. */
    private final int[] starts = new int[NEW_BYTES / Layout.NUMBERS];
    private final long[] hashes = new long[NEW_BYTES / Layout.NUMBERS];
    /** Takes what is read only to fill the cache, so that the compiler keeps those reads. */
    private int touched;
    private final Layout added = new Layout(false);
    private final Layout known = new Layout(false);

    /** Counts each of the new records on an equal one in {@code kept}, or else appends it there. */
    void absorb(OutputBytes fresh, OutputBytes kept) {
        int count = hashAll(fresh);
        if (2 * (used + count) > slots.length) {
            grow(kept);
        }
        fillCache(count, kept);
        for (int number = 0; number < count; number++) {
            absorbOne(fresh, number, kept);
        }
        fresh.length = 0;
    }

    /** Writes each record's repeats into it, and forgets all records. */
    void settleAll(OutputBytes kept) {
        for (long slot : slots) {
            if (slot >= 2 * ONE_REPEAT) {
                settle(slot, kept);
            }
        }
        clear();
    }

    void clear() {
        if (used > 0) {
            Arrays.fill(slots, 0);
            used = 0;
        }
    }

    private int hashAll(OutputBytes fresh) {
        int count = 0;
        for (int start = 0; start < fresh.length; start = added.end) {
            added.locate(fresh, start);
            starts[count] = start;
            hashes[count] = hash(fresh, added);
            count++;
        }
        starts[count] = fresh.length;
        return count;
    }

    /** Many look-ups miss the processor's cache. In a loop without branches, the waits overlap. */
    private void fillCache(int count, OutputBytes kept) {
        int sum = 0;
        for (int number = 0; number < count; number++) {
            sum += kept.bytes[(int) slots[home(hashes[number])] & START_MASK];
        }
        touched += sum;
    }

    private void absorbOne(OutputBytes fresh, int number, OutputBytes kept) {
        int start = starts[number];
        int length = starts[number + 1] - start;
        int mark = (int) hashes[number] & ~START_MASK;
        int index = home(hashes[number]);
        for (long slot = slots[index]; slot != 0; slot = slots[index]) {
            if (((int) slot & ~START_MASK) == mark) {
                boolean canCount = slot + ONE_REPEAT > 0;
                if (areEqual(kept, startOf(slot), fresh, start, length) && canCount) {
                    slots[index] = slot + ONE_REPEAT;
                    return;
                }
                if (isSameKey(slot, kept, fresh, start)) {
                    settle(slot, kept);
                    used--;
                    break;
                }
            }
            index = next(index);
        }
        slots[index] = ONE_REPEAT | Integer.toUnsignedLong(mark | kept.length + 1);
        used++;
        kept.write(fresh.bytes, start, length);
    }

    private static int startOf(long slot) {
        return ((int) slot & START_MASK) - 1;
    }

    private int home(long hash) {
        return (int) (hash >>> Integer.SIZE) & slots.length - 1;
    }

    private int next(int index) {
        return index + 1 & slots.length - 1;
    }

    private void settle(long slot, OutputBytes kept) {
        known.locate(kept, startOf(slot));
        kept.putInt(known.keyEnd + Layout.REPEATS_OFFSET, (int) (slot >>> Integer.SIZE));
    }

    /** The numbers that follow a key count as a part of it here, so each partition has its own. */
    private boolean isSameKey(long slot, OutputBytes kept, OutputBytes fresh, int start) {
        known.locate(kept, startOf(slot));
        added.locate(fresh, start);
        return known.keyLength() == added.keyLength()
                && areEqual(kept, known.key, fresh, added.key, added.value() - added.key);
    }

    private void grow(OutputBytes kept) {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long slot : old) {
            if (slot != 0) {
                known.locate(kept, startOf(slot));
                int index = home(hash(kept, known));
                while (slots[index] != 0) {
                    index = next(index);
                }
                slots[index] = slot;
            }
        }
    }

    /** Reads eight bytes at a time. Past a key's end it reads the numbers, which never vary. */
    private static long hash(OutputBytes bytes, Layout record) {
        long hash = mix(bytes.getLong(record.key));
        hash = mix(hash ^ bytes.getLong(Math.min(record.key + Long.BYTES, record.keyEnd)));
        for (int at = record.key + 2 * Long.BYTES; at < record.keyEnd; at += Long.BYTES) {
            hash = mix(hash ^ bytes.getLong(at));
        }
        return hash;
    }

    private static long mix(long bits) {
        long product = bits * MULTIPLIER;
        return product ^ product >>> Integer.SIZE;
    }

    /** Compares at least eight bytes. Its reads overlap, so a short record needs no branch. */
    private static boolean areEqual(OutputBytes a, int inA, OutputBytes b, int inB, int length) {
        if (length > a.length - inA) {
            return false;
        }
        int last = length - Long.BYTES;
        int second = Math.min(Long.BYTES, last);
        long difference = a.getLong(inA) ^ b.getLong(inB);
        difference |= a.getLong(inA + second) ^ b.getLong(inB + second);
        difference |= a.getLong(inA + last) ^ b.getLong(inB + last);
        for (int at = 2 * Long.BYTES; at < last; at += Long.BYTES) {
            difference |= a.getLong(inA + at) ^ b.getLong(inB + at);
        }
        return difference == 0;
    }
}
