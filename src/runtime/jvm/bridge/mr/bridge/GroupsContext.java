package mr.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.task.TaskInputOutputContextImpl;

/** What a reducer or combiner of the new API gets as its context. */
final class GroupsContext extends TaskInputOutputContextImpl<Object, Object, Object, Object>
        implements ReduceContext<Object, Object, Object, Object> {
    private final NewApiGroups groups;
    private final Values values = new Values();
    /** Null unless the job is being studied. */
    private final StudiedValues studied;

    GroupsContext(TaskAttempt attempt, NewApiGroups groups, RecordWriter<Object, Object> output) {
        super(attempt.settings, attempt.id, output, attempt.committer, attempt.reporter);
        this.groups = groups;
        studied = attempt.study == null ? null : new StudiedValues(attempt, groups, values);
    }

    @Override
    public boolean nextKey() throws IOException {
        return started(groups.nextGroup());
    }

    @Override
    public boolean nextKeyValue() throws IOException {
        return started(groups.nextRecordAsValue());
    }

    private boolean started(boolean hasKey) {
        if (studied != null && hasKey) {
            studied.startGroup();
        }
        return hasKey;
    }

    @Override
    public Object getCurrentKey() {
        return studied == null ? groups.key : studied.key;
    }

    @Override
    public Object getCurrentValue() {
        return groups.value;
    }

    @Override
    public Iterable<Object> getValues() {
        return studied == null ? values : studied;
    }

    /**
     * A group's values. After {@code mark}, they are kept in memory so that {@code reset} can go
     * back.
     */
    private final class Values implements Iterable<Object>, ReduceContext.ValueIterator<Object> {
        /** The stored values from the mark on, or null without a mark. */
        private List<byte[]> kept;
        /** The next of those to hand out again. It is their number once all have been. */
        private int nextKept;
        private boolean isMarked;
        private boolean hasHandedOut;

        @Override
        public Values iterator() {
            return this;
        }

        @Override
        public boolean hasNext() {
            return groups.hasNext() || kept != null && nextKept < kept.size();
        }

        @Override
        public Object next() {
            hasHandedOut = true;
            if (kept == null) {
                return groups.next();
            }
            try {
                return nextAfterMark();
            } catch (IOException thrown) {
                throw new UncheckedIOException("next value iterator failed", thrown);
            }
        }

        private Object nextAfterMark() throws IOException {
            if (nextKept < kept.size()) {
                byte[] stored = kept.get(nextKept++);
                groups.value = groups.values.read(groups.value, stored, 0, stored.length);
                return groups.value;
            }
            groups.next();
            if (isMarked) {
                keepValue();
            } else {
                kept = null;
            }
            return groups.value;
        }

        private void keepValue() throws IOException {
            OutputBytes stored = new OutputBytes();
            groups.values.write(groups.value, stored);
            kept.add(Arrays.copyOf(stored.bytes, stored.length));
            nextKept = kept.size();
        }

        /** As in Hadoop, the mark stands before the value that was handed out last. */
        @Override
        public void mark() throws IOException {
            isMarked = true;
            if (kept != null) {
                int before = Math.max(nextKept - 1, 0);
                kept.subList(0, before).clear();
                nextKept -= before;
                return;
            }
            kept = new ArrayList<>();
            nextKept = 0;
            if (hasHandedOut) {
                keepValue();
            }
        }

        @Override
        public void reset() throws IOException {
            if (!isMarked) {
                throw new IOException("Reset called without a previous mark");
            }
            nextKept = 0;
        }

        @Override
        public void clearMark() {
            isMarked = false;
        }

        @Override
        public void resetBackupStore() {
            kept = null;
            isMarked = false;
            hasHandedOut = false;
        }
    }
}
