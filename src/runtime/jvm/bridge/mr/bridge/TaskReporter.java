package mr.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.counters.FrameworkCounterGroup.FrameworkCounter;

/** Takes one attempt's counters and status, under both APIs. */
final class TaskReporter extends StatusReporter implements Reporter {
    /** Jobs that set a status for each record would otherwise spend their time on it. */
    private static final long STATUS_NANOSECONDS = 100_000_000;

    /** An old-API map's split. */
    InputSplit split;

    private final TaskAttempt attempt;
    /** Made at the first use, since most tasks count nothing. */
    private Counters counters;
    private long lastStatusTime = System.nanoTime() - STATUS_NANOSECONDS;

    TaskReporter(TaskAttempt attempt) {
        this.attempt = attempt;
    }

    private synchronized Counters counters() {
        if (counters == null) {
            counters = new Counters();
        }
        return counters;
    }

    @Override
    public Counters.Counter getCounter(Enum<?> name) {
        Counters.Counter counter = name == null ? null : counters().findCounter(name);
        if (name instanceof TaskCounter own) {
            counter.setValue(attempt.tally.valueOf(own));
        }
        return counter;
    }

    @Override
    public Counters.Counter getCounter(String group, String name) {
        Counters.Counter counter = counters().findCounter(group, name);
        if (counter != null
                && counter.getUnderlyingCounter() instanceof FrameworkCounter<?> framework) {
            return getCounter(framework.getKey());
        }
        return counter;
    }

    @Override
    public void incrCounter(Enum<?> name, long amount) {
        counters().incrCounter(name, amount);
    }

    @Override
    public void incrCounter(String group, String name, long amount) {
        counters().incrCounter(group, name, amount);
    }

    /** The group, the name and the value of each counter, except those that mr keeps by itself. */
    List<String> counterFields() {
        List<String> fields = new ArrayList<>();
        if (counters == null) {
            return fields;
        }
        for (Counters.Group group : counters) {
            if (group.getName().equals(TaskCounter.class.getName())) {
                continue;
            }
            for (Counters.Counter counter : group) {
                String value = Long.toString(counter.getValue());
                fields.addAll(List.of(group.getName(), counter.getName(), value));
            }
        }
        return fields;
    }

    @Override
    public void setStatus(String status) {
        long now = System.nanoTime();
        if (now - lastStatusTime < STATUS_NANOSECONDS) {
            return;
        }
        lastStatusTime = now;
        try {
            attempt.connection.send(new Message(Tag.STATUS).text(status));
        } catch (IOException stopped) {
            throw new UncheckedIOException(stopped);
        }
    }

    @Override
    public InputSplit getInputSplit() {
        if (split == null) {
            throw new UnsupportedOperationException("Input only available on map");
        }
        return split;
    }

    /** As in local mode, a task never times out, so it has no need to show that it lives. */
    @Override
    public void progress() {}

    @Override
    public float getProgress() {
        return 0;
    }
}
