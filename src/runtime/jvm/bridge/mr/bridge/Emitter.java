package mr.bridge;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Takes the records that the user's code emits, under either API. */
abstract class Emitter extends RecordWriter<Object, Object>
        implements OutputCollector<Object, Object> {
    @Override
    public final void collect(Object key, Object value) throws IOException {
        try {
            write(key, value);
        } catch (InterruptedException interrupted) {
            throw new InterruptedIOException();
        }
    }

    /** Where the final records of a reduce task go, or those of a map without reducers. */
    static Emitter ofFinalRecords(TaskAttempt attempt) throws IOException, InterruptedException {
        return attempt.study == null ? new ToPart(attempt) : new OutputLines(attempt);
    }

    /** Writes a task's part with the job's own output format. */
    static final class ToPart extends Emitter {
        private final TaskAttempt attempt;
        /** One of the two is null. */
        private RecordWriter<Object, Object> newWriter;
        private org.apache.hadoop.mapred.RecordWriter<Object, Object> oldWriter;

        @SuppressWarnings("unchecked")
        ToPart(TaskAttempt attempt) throws IOException, InterruptedException {
            this.attempt = attempt;
            JobConf settings = attempt.settings;
            if (attempt.isNewApi) {
                newWriter = attempt.outputFormat.getRecordWriter(attempt.context);
            } else {
                String number = Integer.toString(attempt.id.getTaskID().getId());
                String name = "part-" + "0".repeat(Math.max(0, 5 - number.length())) + number;
                var format = settings.getOutputFormat();
                FileSystem files = FileSystem.get(settings);
                oldWriter = format.getRecordWriter(files, settings, name, attempt.reporter);
            }
        }

        @Override
        public void write(Object key, Object value) throws IOException, InterruptedException {
            if (newWriter != null) {
                newWriter.write(key, value);
            } else {
                oldWriter.write(key, value);
            }
            attempt.tally.recordsOut++;
        }

        @Override
        public void close(TaskAttemptContext context) throws IOException, InterruptedException {
            if (newWriter != null) {
                newWriter.close(context);
            } else {
                oldWriter.close(attempt.reporter);
            }
        }
    }

    /** Partitions a mapper's records, and sends them to the shuffle. */
    static final class ToReducers extends Emitter {
        private final TaskAttempt attempt;
        private final ShuffleOutput output;
        private final int partitions;
        /** Null if there is one partition, or if mr partitions the records. */
        private final Partitioning partitioning;

        ToReducers(TaskAttempt attempt) throws ClassNotFoundException {
            this.attempt = attempt;
            output = ShuffleOutput.ofMapper(attempt);
            attempt.tally.shuffled = output;
            partitions = attempt.settings.getNumReduceTasks();
            boolean isNeeded = partitions > 1 && !attempt.job.isPartitionedByMr;
            partitioning = isNeeded ? new Partitioning(attempt, attempt.settings) : null;
        }

        /** As in Hadoop, several threads of one mapper may write at once. */
        @Override
        public synchronized void write(Object key, Object value) throws IOException {
            int partition = 0;
            try {
                if (partitioning != null) {
                    partition = partitioning.of(key, value);
                }
            } catch (RuntimeException thrown) {
                attempt.place.role = "partitioner";
                throw thrown;
            }
            if (partition < 0 || partition >= partitions) {
                attempt.place.role = "partitioner";
                throw new Failure.IllegalPartition(
                        "Illegal partition for " + key + " (" + partition + ")");
            }
            output.add(key, value, partition);
        }

        @Override
        public synchronized void close(TaskAttemptContext context) throws IOException {
            output.flush();
            output.sendWeights();
        }
    }

    /** Sends a combiner's records back to the shuffle, in the partition that they came from. */
    static final class ToSamePartition extends Emitter {
        private final ShuffleOutput output;
        private final int partition;

        ToSamePartition(TaskAttempt attempt, int partition) {
            this.partition = partition;
            output = ShuffleOutput.ofCombiner(attempt);
            attempt.tally.shuffled = output;
        }

        @Override
        public void write(Object key, Object value) throws IOException {
            output.add(key, value, partition);
        }

        @Override
        public void close(TaskAttemptContext context) throws IOException {
            output.flush();
        }
    }
}
