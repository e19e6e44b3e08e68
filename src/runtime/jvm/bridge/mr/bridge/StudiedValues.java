package mr.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.mapreduce.ReduceContext;

/**
 * A group as a studied reducer or combiner sees it. This notices a second loop over the values,
 * and can give that loop all of them. {@code second_loop.rs} decides what that means.
 */
final class StudiedValues implements Iterable<Object> {
    /** Code that loops until nothing is left must come to an end. */
    private static final int MAX_REPLAYS = 3;
    /** Nested loops take quadratic time. */
    private static final int MAX_REPLAYED_VALUES = 500_000;

    /** Which loops start again from the group's first value. */
    private enum Replay {
        NONE,
        AFTER_END,
        EVERY_LOOP
    }

    /** The key that the user's code sees. */
    Object key;

    private final TaskAttempt attempt;
    private final Groups groups;
    private final Iterator<Object> source;
    private final Handout keys;
    private final Handout values;
    private final Replay replay;
    /** The group's values so far, if they may be replayed. */
    private final List<byte[]> stored = new ArrayList<>();
    private int replays;
    private int replayedValues;
    /** The pass that has handed out the latest value, and the one that has looped to the end. */
    private Pass latest;
    private Pass finished;

    StudiedValues(TaskAttempt attempt, Groups groups, Iterator<Object> source) {
        this.attempt = attempt;
        this.groups = groups;
        this.source = source;
        keys = new Handout(attempt.settings);
        values = new Handout(attempt.settings);
        replay = attempt.settings.getEnum("mr.study.replay", Replay.NONE);
    }

    void startGroup() {
        key = keys.of(groups.key);
        stored.clear();
        replays = 0;
        latest = null;
        finished = null;
    }

    @Override
    public Iterator<Object> iterator() {
        return new Pass();
    }

    private Object nextOfSource() throws IOException {
        Object value = source.next();
        if (groups instanceof NewApiGroups) {
            keys.movedOn(groups.key);
        }
        if (replay != Replay.NONE) {
            OutputBytes bytes = new OutputBytes();
            groups.values.write(value, bytes);
            stored.add(Arrays.copyOf(bytes.bytes, bytes.length));
        }
        return values.of(value);
    }

    private Object storedValue(int index) throws IOException {
        if (++replayedValues > MAX_REPLAYED_VALUES) {
            throw new IOException("too many values to replay");
        }
        byte[] bytes = stored.get(index);
        return groups.values.read(null, bytes, 0, bytes.length);
    }

    private void notice(String what) {
        Study.notice("values-" + what, attempt.place.role);
    }

    /** What one call of {@code iterator} returns. In Hadoop, all of them are one object. */
    private final class Pass implements ReduceContext.ValueIterator<Object> {
        /** Hadoop itself asks for an iterator after each group, so only its use counts. */
        private boolean isAfterEnd = finished != null;
        private boolean startsOver = replay == Replay.EVERY_LOOP;
        private boolean hasAsked;
        private int position;

        @Override
        public boolean hasNext() {
            noteUse();
            hasAsked = true;
            if (startsOver && position < stored.size() || source.hasNext()) {
                return true;
            }
            if (position > 0 && finished == null) {
                finished = this;
                // The old API has one iterator for all loops.
                isAfterEnd = groups instanceof OldApiGroups;
            } else if (position > 0 && finished != this && latest == finished) {
                notice("nested");
            }
            return false;
        }

        private void noteUse() {
            if (!isAfterEnd) {
                return;
            }
            isAfterEnd = false;
            notice(groups instanceof OldApiGroups ? "asked-again" : "again");
            if (replay == Replay.AFTER_END && replays++ < MAX_REPLAYS) {
                startsOver = true;
                position = 0;
            }
        }

        @Override
        public Object next() {
            noteUse();
            if (finished == null && latest != null && latest != this && latest.hasAsked) {
                notice("continued");
            }
            latest = this;
            int index = position++;
            try {
                return startsOver && index < stored.size() ? storedValue(index) : nextOfSource();
            } catch (IOException thrown) {
                throw new UncheckedIOException("next value iterator failed", thrown);
            }
        }

        private ReduceContext.ValueIterator<?> markable() {
            return (ReduceContext.ValueIterator<?>) source;
        }

        @Override
        public void mark() throws IOException {
            markable().mark();
        }

        @Override
        public void reset() throws IOException {
            markable().reset();
            finished = null;
        }

        @Override
        public void clearMark() throws IOException {
            markable().clearMark();
        }

        @Override
        public void resetBackupStore() throws IOException {
            markable().resetBackupStore();
        }
    }
}
