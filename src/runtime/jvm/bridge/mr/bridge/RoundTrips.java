package mr.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes the user's Writables as a task emits them, reads them back, and notes what is lost. */
final class RoundTrips {
    /** The setting that asks for round trips, as in {@code study/probes.rs}. */
    private static final String SETTING = "mr.study.round-trips";
    /** After so many objects, only one in {@link #STRIDE} is tried. */
    private static final int MAX_IN_A_ROW = 2000;
    private static final int STRIDE = 17;

    /** How a round trip can go wrong, in the order of {@code Mishap} in {@code probes.rs}. */
    enum Mishap { THROWS, LEAVES_BYTES, CHANGES_FIELDS, KEEPS_STATE }

    /** The first round trip of a class that went wrong. */
    record Mismatch(Mishap mishap, String emitted, String detail, List<String> fields) {}

    private final TaskAttempt attempt;
    /** For each class, the object that every record is read into, as in a reducer. */
    private final Map<Class<?>, Writable> usedObjects = new HashMap<>();
    private long count;

    private RoundTrips(TaskAttempt attempt) {
        this.attempt = attempt;
    }

    /** Null unless an experiment asks for round trips. */
    static RoundTrips ifWanted(TaskAttempt attempt) {
        boolean isWanted = attempt.settings.getBoolean(SETTING, false)
                && Serialization.prefersWritable(attempt.settings);
        return isWanted ? new RoundTrips(attempt) : null;
    }

    /** Tells mr of the mismatches in all the job's attempts so far, and forgets them. */
    static Message report(OpenJob job) {
        Message done = new Message(Tag.DONE).number(job.mismatches.size());
        job.mismatches.forEach((name, mismatch) -> {
            done.text(name).number(mismatch.mishap().ordinal());
            done.text(mismatch.emitted()).text(mismatch.detail());
            done.number(mismatch.fields().size() / 3);
            mismatch.fields().forEach(done::text);
        });
        job.mismatches.clear();
        return done;
    }

    void make(Object key, Object value) {
        count++;
        if (count <= MAX_IN_A_ROW || count % STRIDE == 0) {
            make(key);
            make(value);
        }
    }

    private void make(Object datum) {
        if (!(datum instanceof Writable emitted)) {
            return;
        }
        String name = datum.getClass().getName();
        if (name.startsWith("org.apache.hadoop.") && !name.contains(".examples.")
                || attempt.job.mismatches.containsKey(name)) {
            return;
        }
        try {
            Mismatch mismatch = compare(emitted);
            if (mismatch != null) {
                attempt.job.mismatches.putIfAbsent(name, mismatch);
            }
        } catch (IOException | RuntimeException | LinkageError notInReading) {
            // A class that cannot be constructed or written fails in the job itself.
        }
    }

    private Mismatch compare(Writable emitted) throws IOException {
        byte[] bytes = bytesOf(emitted);
        Writable fresh = newLike(emitted);
        try {
            int unread = read(fresh, bytes);
            if (unread > 0) {
                String detail = unread + " of " + bytes.length;
                return differing(Mishap.LEAVES_BYTES, detail, emitted, fresh);
            }
        } catch (IOException | RuntimeException | OutOfMemoryError thrown) {
            return new Mismatch(Mishap.THROWS, Shown.text(emitted), thrown.toString(), List.of());
        }
        byte[] again = bytesOf(fresh);
        if (!Arrays.equals(bytes, again) && isChanged(emitted, fresh)) {
            return differing(Mishap.CHANGES_FIELDS, "", emitted, fresh);
        }
        return compareWithUsed(fresh, bytes, again);
    }

    private Mismatch compareWithUsed(Writable fresh, byte[] bytes, byte[] again)
            throws IOException {
        Writable used = usedObjects.computeIfAbsent(fresh.getClass(), type -> newLike(fresh));
        try {
            read(used, bytes);
        } catch (IOException | RuntimeException thrown) {
            String detail = thrown.toString();
            return new Mismatch(Mishap.KEEPS_STATE, Shown.text(fresh), detail, List.of());
        }
        byte[] ofUsed = bytesOf(used);
        if (Arrays.equals(again, ofUsed) || isRearranged(again, ofUsed)) {
            return null;
        }
        Mismatch mismatch = differing(Mishap.KEEPS_STATE, "", fresh, used);
        return mismatch.fields().isEmpty() ? null : mismatch;
    }

    /** Whether a copy that writes other bytes than its original also holds other data. */
    private boolean isChanged(Writable emitted, Writable copy) throws IOException {
        FieldTexts fields = new FieldTexts(copy);
        if (fields.byName.equals(new FieldTexts(emitted).byName)) {
            return false;
        }
        if (!fields.hasUnordered || !isRearranged(bytesOf(emitted), bytesOf(copy))) {
            return true;
        }
        // A set's order may explain the bytes, and a scratch field the fields. Neither would show
        // between two copies, but swapped fields would.
        Writable copyOfCopy = newLike(copy);
        read(copyOfCopy, bytesOf(copy));
        return !fields.byName.equals(new FieldTexts(copyOfCopy).byName);
    }

    private static boolean isRearranged(byte[] first, byte[] second) {
        byte[] firstSorted = first.clone();
        byte[] secondSorted = second.clone();
        Arrays.sort(firstSorted);
        Arrays.sort(secondSorted);
        return Arrays.equals(firstSorted, secondSorted);
    }

    /** Lists each field that differs: its name, what it should hold, and what it does. */
    private static Mismatch differing(Mishap mishap, String detail, Object right, Object wrong) {
        List<String> fields = new ArrayList<>();
        Map<String, String> found = new FieldTexts(wrong).byName;
        new FieldTexts(right).byName.forEach((name, expected) -> {
            if (!expected.equals(found.get(name))) {
                fields.addAll(Arrays.asList(name, expected, found.get(name)));
            }
        });
        return new Mismatch(mishap, Shown.text(right), detail, fields);
    }

    private Writable newLike(Writable datum) {
        return ReflectionUtils.newInstance(datum.getClass(), attempt.settings);
    }

    private static byte[] bytesOf(Writable datum) throws IOException {
        OutputBytes out = new OutputBytes();
        datum.write(out.data());
        return Arrays.copyOf(out.bytes, out.length);
    }

    /** Returns how many bytes are left. */
    private static int read(Writable datum, byte[] bytes) throws IOException {
        InputBytes input = new InputBytes();
        input.reset(bytes, 0, bytes.length);
        datum.readFields(input.data());
        return input.available();
    }
}
